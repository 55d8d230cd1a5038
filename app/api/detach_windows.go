package api

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps the engine alive when its terminal closes. It gets a hidden
// console of its own, so that the programs it starts open none.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{HideWindow: true, CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
