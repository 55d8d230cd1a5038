//go:build unix

package api

import (
	"syscall"

	"troika/worktree/sandbox"
)

// detached keeps the engine alive when its terminal closes. It gets none of a
// calling script's locks and pipes, which it would hold long after the command.
func detached() *syscall.SysProcAttr {
	sandbox.SealInherited()
	return &syscall.SysProcAttr{Setsid: true}
}
