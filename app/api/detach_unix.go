//go:build unix

package api

import "syscall"

// detached keeps the engine alive when its terminal closes.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
