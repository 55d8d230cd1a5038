package automation

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"troika/credentials/environ"
)

// CopyOnWayland puts text on the clipboard for a person to paste. It needs wl-copy.
func CopyOnWayland(ctx context.Context, env environ.Env, text string) error {
	program, err := env.LookPath("wl-copy")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program)
	cmd.Env, cmd.Stdin = env.With(), strings.NewReader(text)
	return cmd.Run()
}
