package host

import (
	"context"
	"errors"
	"runtime"
	"syscall"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"troika/credentials/environ"
)

const (
	currentVersion = `Software\Microsoft\Windows\CurrentVersion\`
	loginItems     = currentVersion + "Run"
	loginItemName  = "Troika"
)

var editorBundles = []string{`~\AppData\Local\Programs\Microsoft VS Code\Code.exe`, `~\AppData\Local\Programs\cursor\Cursor.exe`}

// loginVariables reads the user's variables afresh, so a program installed since login is found.
func loginVariables(context.Context, environ.Env) environ.Env {
	var token windows.Token
	if windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE|windows.TOKEN_IMPERSONATE, &token) != nil {
		return nil
	}
	defer token.Close()
	variables, _ := token.Environ(false)
	return variables
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

func openWithSystem(_ context.Context, _ environ.Env, target string) error {
	file, err := windows.UTF16PtrFromString(target)
	if err != nil {
		return err
	}
	return windows.ShellExecute(0, nil, file, nil, nil, windows.SW_SHOWNORMAL)
}

func systemLanguages(environ.Env) []string {
	languages, _ := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME)
	return languages
}

func systemProxy(context.Context, environ.Env) proxy {
	key, err := registry.OpenKey(registry.CURRENT_USER, currentVersion+"Internet Settings", registry.QUERY_VALUE)
	if err != nil {
		return proxy{}
	}
	defer key.Close()
	if enabled, _, _ := key.GetIntegerValue("ProxyEnable"); enabled == 0 {
		return proxy{}
	}
	server, _, _ := key.GetStringValue("ProxyServer")
	override, _, _ := key.GetStringValue("ProxyOverride")
	return windowsProxy(server, override)
}

// preventSleep keeps its thread, to which the request belongs.
func preventSleep(held context.Context) {
	const continuous, systemRequired = 0x80000000, 0x1
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	setState := windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadExecutionState")
	_, _, _ = setState.Call(continuous | systemRequired)
	<-held.Done()
	_, _, _ = setState.Call(continuous)
}

func withLoginItems(use func(registry.Key) error) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, loginItems, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return use(key)
}

func hasLoginItem(environ.Env) bool {
	return withLoginItems(func(key registry.Key) error {
		_, _, err := key.GetStringValue(loginItemName)
		return err
	}) == nil
}

func addLoginItem(_ environ.Env, argv []string) error {
	return withLoginItems(func(key registry.Key) error {
		return key.SetStringValue(loginItemName, windows.ComposeCommandLine(argv))
	})
}

func removeLoginItem(environ.Env) error {
	if err := withLoginItems(func(key registry.Key) error { return key.DeleteValue(loginItemName) }); !errors.Is(err, registry.ErrNotExist) {
		return err
	}
	return nil
}
