package host

import (
	"context"
	"fmt"
	"net/url"

	"troika/credentials/environ"
)

// OpenLink opens a link of any scheme. That may run a program, so it is only for links from the user's config.
func OpenLink(ctx context.Context, env environ.Env, link string) error {
	// One letter is a drive.
	if parsed, err := url.Parse(link); err != nil || len(parsed.Scheme) < 2 {
		return fmt.Errorf("%.80q is not a link; start it with a scheme, as in https://example.com", link)
	}
	return openWithSystem(ctx, env, link)
}

// Start starts a desktop program, which may outlive this one.
func Start(ctx context.Context, env environ.Env, program string, args ...string) error {
	return launch(ctx, env, env.Home(), env.ExpandHome(program), args...)
}
