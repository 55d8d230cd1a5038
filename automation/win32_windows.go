package automation

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"

	"troika/credentials/environ"
)

var user32 = windows.NewLazySystemDLL("user32.dll")

func user(name string, args ...uintptr) uintptr {
	result, _, _ := user32.NewProc(name).Call(args...)
	return result
}

// win32 drives the desktop of the engine's own session.
type win32 struct{}

// Connect returns the driver of this desktop.
func Connect(environ.Env) (Driver, error) { return win32{}, nil }

func (win32) Close() {}

// listed is filled by onWindow, since callbacks are never freed and one must serve every call.
var (
	listing  sync.Mutex
	listed   []windows.HWND
	onWindow = sync.OnceValue(func() uintptr {
		return windows.NewCallback(func(window windows.HWND, _ uintptr) uintptr {
			listed = append(listed, window)
			return 1
		})
	})
)

func (win32) Windows(context.Context) (all []Window, err error) {
	listing.Lock()
	defer listing.Unlock()
	listed = nil
	err = windows.EnumWindows(onWindow(), nil)
	for _, handle := range listed {
		if !windows.IsWindowVisible(handle) {
			continue
		}
		if window := describeHandle(handle); window.Title != "" {
			all = append(all, window)
		}
	}
	return all, err
}

func describeHandle(handle windows.HWND) Window {
	text := make([]uint16, 1024)
	length, _, _ := user32.NewProc("GetWindowTextW").Call(uintptr(handle), uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)))
	window := Window{ID: uint64(handle), Title: windows.UTF16ToString(text[:length])}
	var pid uint32
	_, _ = windows.GetWindowThreadProcessId(handle, &pid) // no process opens for 0
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return window
	}
	defer windows.CloseHandle(process)
	if size := uint32(len(text)); windows.QueryFullProcessImageName(process, 0, &text[0], &size) == nil {
		program := filepath.Base(windows.UTF16ToString(text[:size]))
		window.App = []string{program, strings.TrimSuffix(program, filepath.Ext(program))}
	}
	return window
}

// Raise joins the foreground's input queue for a moment: Windows lets no other thread move the focus.
func (win32) Raise(_ context.Context, window Window) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, own := uintptr(window.ID), uintptr(windows.GetCurrentThreadId())
	if user("IsIconic", handle) != 0 {
		user("ShowWindow", handle, windows.SW_RESTORE)
	}
	front, _ := windows.GetWindowThreadProcessId(windows.GetForegroundWindow(), nil)
	if user("AttachThreadInput", own, uintptr(front), 1) != 0 {
		defer user("AttachThreadInput", own, uintptr(front), 0)
	}
	user("BringWindowToTop", handle)
	user("SetForegroundWindow", handle) // Focused tells whether it worked
	return nil
}

func (win32) Focused(context.Context) (Window, error) {
	return describeHandle(windows.GetForegroundWindow()), nil
}

// keyInput is INPUT with a KEYBDINPUT, padded to the size of the union's largest member.
type keyInput struct {
	kind uint32
	key  struct {
		virtual, scan uint16
		flags, time   uint32
		extra         uintptr
	}
	_ [8]byte
}

func (win32) Press(_ context.Context, chord Chord) error {
	const keyboard, extended, released = 1, 1, 2
	var inputs []keyInput
	add := func(key Key, flags uint32) {
		input := keyInput{kind: keyboard}
		// From End to Delete, and the Windows key, would otherwise be the number pad's.
		if key.virtual >= 0x23 && key.virtual <= 0x2e || key.Name == "cmd" {
			flags |= extended
		}
		input.key.virtual, input.key.scan, input.key.flags = key.virtual, uint16(user("MapVirtualKeyW", uintptr(key.virtual), 0)), flags
		inputs = append(inputs, input)
	}
	for _, key := range chord {
		add(key, 0)
	}
	for _, key := range slices.Backward(chord) {
		add(key, released)
	}
	sent, _, err := user32.NewProc("SendInput").Call(uintptr(len(inputs)), uintptr(unsafe.Pointer(&inputs[0])), unsafe.Sizeof(inputs[0]))
	if int(sent) != len(inputs) {
		return fmt.Errorf("the keys were blocked (%w); unlock the screen, and do not run the program as administrator", err)
	}
	return nil
}
