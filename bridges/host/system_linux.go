package host

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/godbus/dbus/v5"

	"troika/credentials/environ"
)

var editorBundles = []string{"~/.local/share/flatpak/exports/bin/com.visualstudio.code", "/var/lib/flatpak/exports/bin/com.visualstudio.code"}

func openWithSystem(ctx context.Context, env environ.Env, target string) error {
	return launch(ctx, env, "/", "xdg-open", target)
}

// systemLanguages adds nothing: on Linux the variables are the setting.
func systemLanguages(environ.Env) []string { return nil }

func systemProxy(ctx context.Context, env environ.Env) proxy {
	if strings.Contains(env.Get("XDG_CURRENT_DESKTOP"), "KDE") {
		file, _ := os.ReadFile(filepath.Join(configFolder(env), "kioslaverc"))
		return kdeProxy(string(file))
	}
	return gnomeProxy(query(ctx, env, "gsettings", "list-recursively", "org.gnome.system.proxy"))
}

// preventSleep holds a logind lock. The lock is a descriptor, so it ends with this process.
func preventSleep(held context.Context) {
	bus, err := dbus.ConnectSystemBus(dbus.WithContext(held))
	if err != nil {
		return
	}
	var lock dbus.UnixFD
	err = bus.Object("org.freedesktop.login1", "/org/freedesktop/login1").
		Call("org.freedesktop.login1.Manager.Inhibit", 0, "sleep", "Troika", "Tasks are running", "block").Store(&lock)
	bus.Close()
	if err != nil {
		return
	}
	defer syscall.Close(int(lock))
	<-held.Done()
}
