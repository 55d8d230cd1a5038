package automation

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jezek/xgb"

	"troika/credentials/environ"
)

// Connect returns the driver of the desktop that env belongs to.
func Connect(env environ.Env) (Driver, error) {
	switch {
	// Through XWayland, X11 names a focused window even while another has the keyboard.
	case env.Get("WAYLAND_DISPLAY") != "" || env.Get("XDG_SESSION_TYPE") == "wayland":
		return nil, ErrWayland
	case env.Get("DISPLAY") == "":
		return nil, errors.New("there is no desktop here, since DISPLAY is not set; send the task from your desktop session")
	}
	return newX11(env)
}

var quietLibrary = sync.OnceFunc(func() { xgb.Logger.SetOutput(io.Discard) })

// dial connects with env's DISPLAY and XAUTHORITY. The library would take the engine's own.
func dial(env environ.Env) (*xgb.Conn, error) {
	quietLibrary()
	display := env.Get("DISPLAY")
	machine, screen, _ := strings.Cut(display, ":")
	number, _, _ := strings.Cut(screen, ".")
	port, err := strconv.Atoi(number)
	if err != nil {
		return nil, fmt.Errorf("DISPLAY is %.40q, which names no X display; it should read like :0", display)
	}
	dialer := net.Dialer{Timeout: 10 * time.Second}
	var socket net.Conn
	if machine != "" && machine != "unix" {
		socket, err = dialer.Dial("tcp", net.JoinHostPort(machine, strconv.Itoa(6000+port)))
	} else if socket, err = dialer.Dial("unix", "@/tmp/.X11-unix/X"+number); err != nil {
		socket, err = dialer.Dial("unix", "/tmp/.X11-unix/X"+number)
	}
	if err != nil {
		return nil, fmt.Errorf("the display %s does not answer (%w); send the task from your desktop session", display, err)
	}
	authority, _ := os.ReadFile(cmp.Or(env.Get("XAUTHORITY"), filepath.Join(env.Home(), ".Xauthority"))) // a server may want none
	conn, err := xgb.NewConnNet(&greeter{Conn: socket, greeting: greeting(cookieFor(authority, number))})
	if err != nil {
		socket.Close()
		return nil, fmt.Errorf("the display %s refused Troika (%w); check XAUTHORITY", display, err)
	}
	return conn, nil
}

// greeter sends greeting in place of the first thing written, which is the library's own.
type greeter struct {
	net.Conn
	greeting []byte
}

func (g *greeter) Write(data []byte) (int, error) {
	if g.greeting == nil {
		return g.Conn.Write(data)
	}
	_, err := g.Conn.Write(g.greeting)
	g.greeting = nil
	return len(data), err
}

const cookieScheme = "MIT-MAGIC-COOKIE-1"

// greeting opens a little-endian connection in protocol 11.0.
func greeting(cookie string) []byte {
	scheme := cookieScheme
	if cookie == "" {
		scheme = ""
	}
	data := []byte{'l', 0}
	for _, field := range []int{11, 0, len(scheme), len(cookie), 0} {
		data = binary.LittleEndian.AppendUint16(data, uint16(field))
	}
	for _, text := range []string{scheme, cookie} {
		data = append(append(data, text...), make([]byte, xgb.Pad(len(text))-len(text))...)
	}
	return data
}

// cookieFor reads an authority file, whose entries are a family and then four
// counted strings. This machine's entry for the display beats any other's.
func cookieFor(authority []byte, display string) (cookie string) {
	machine, _ := os.Hostname()
	for len(authority) > 2 {
		authority = authority[2:]
		var fields [4]string
		for i := range fields {
			if len(authority) < 2 || len(authority) < 2+int(binary.BigEndian.Uint16(authority)) {
				return cookie
			}
			end := 2 + int(binary.BigEndian.Uint16(authority))
			fields[i], authority = string(authority[2:end]), authority[end:]
		}
		address, number, scheme := fields[0], fields[1], fields[2]
		if scheme == cookieScheme && (number == "" || number == display) && (cookie == "" || address == machine) {
			cookie = fields[3]
		}
	}
	return cookie
}
