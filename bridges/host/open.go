package host

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"troika/credentials/environ"
)

// launchGrace is how long a launcher has to report a failure. Some stay until their window closes.
const launchGrace = time.Second

// shownFiles are the kinds that no desktop runs when it opens them.
var shownFiles = []string{".txt", ".md", ".log", ".json", ".jsonl", ".yaml", ".yml", ".patch", ".diff", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".html"}

// Open shows a web address, or a file or folder by its absolute path, in the user's
// own program. For a file that opening might run, it shows the folder instead.
func Open(ctx context.Context, env environ.Env, target string) error {
	if link, err := url.Parse(target); err == nil && (link.Scheme == "http" || link.Scheme == "https") && link.Host != "" {
		return openWithSystem(ctx, env, target)
	}
	if !filepath.IsAbs(target) {
		return fmt.Errorf("%q is neither a web address nor a full path", target)
	}
	path, err := filepath.EvalSymlinks(target)
	if err != nil {
		return fmt.Errorf("open: %w", err)
	}
	for mightRun(path) {
		path = filepath.Dir(path)
	}
	return openWithSystem(ctx, env, path)
}

func mightRun(path string) bool {
	info, err := os.Stat(path)
	extension := strings.ToLower(filepath.Ext(path))
	if err != nil || info.IsDir() {
		return extension == ".app"
	}
	return info.Mode()&0o111 != 0 || !slices.Contains(shownFiles, extension)
}

// launch starts a program that may outlive this one, and reports an early failure.
func launch(ctx context.Context, env environ.Env, dir, name string, args ...string) error {
	program, err := env.LookPath(name)
	if err != nil {
		return fmt.Errorf("%s is not installed, or not on PATH", name)
	}
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = env.With(), dir, detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s could not open %s: %w", filepath.Base(program), cmd.Args[len(args)], err)
		}
	case <-time.After(launchGrace):
	case <-ctx.Done():
	}
	return nil
}
