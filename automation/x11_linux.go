package automation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"troika/credentials/environ"
)

// display is one connection to an X server.
type display struct {
	conn *xgb.Conn
	root xproto.Window
}

func openDisplay(env environ.Env) (display, error) {
	conn, err := dial(env)
	if err != nil {
		return display{}, err
	}
	return display{conn, xproto.Setup(conn).DefaultScreen(conn).Root}, nil
}

// atom is none on a dead connection, which the request that uses it then reports.
func (d display) atom(name string) xproto.Atom {
	reply, err := xproto.InternAtom(d.conn, false, uint16(len(name)), name).Reply()
	if err != nil || reply == nil {
		return xproto.AtomNone
	}
	return reply.Atom
}

// property is empty for a window that lacks it, or has just closed.
func (d display) property(window xproto.Window, name string) []byte {
	reply, err := xproto.GetProperty(d.conn, false, window, d.atom(name), xproto.GetPropertyTypeAny, 0, 1<<16).Reply()
	if err != nil || reply == nil {
		return nil
	}
	return reply.Value
}

// ids reads a list of windows or atoms.
func ids[ID ~uint32](data []byte) (list []ID) {
	for ; len(data) >= 4; data = data[4:] {
		list = append(list, ID(xgb.Get32(data)))
	}
	return list
}

// x11 drives a desktop through the window manager's hints and the XTEST extension.
type x11 struct {
	display
	env environ.Env
}

func newX11(env environ.Env) (Driver, error) {
	d, err := openDisplay(env)
	if err != nil {
		return nil, err
	}
	if err := xtest.Init(d.conn); err != nil {
		d.conn.Close()
		return nil, fmt.Errorf("the X server takes no key presses from programs; turn on its XTEST extension (%w)", err)
	}
	return &x11{d, env}, nil
}

func (x *x11) Close() { x.conn.Close() }

func (x *x11) describe(window xproto.Window) Window {
	return Window{
		ID:    uint64(window),
		App:   strings.Split(strings.TrimRight(string(x.property(window, "WM_CLASS")), "\x00"), "\x00"),
		Title: cmp.Or(string(x.property(window, "_NET_WM_NAME")), string(x.property(window, "WM_NAME"))),
	}
}

func (x *x11) Windows(context.Context) (windows []Window, err error) {
	if len(x.property(x.root, "_NET_SUPPORTED")) == 0 {
		return nil, errors.New("no window manager lists this display's windows; start one")
	}
	for _, window := range ids[xproto.Window](x.property(x.root, "_NET_CLIENT_LIST")) {
		windows = append(windows, x.describe(window))
	}
	return windows, nil
}

func (x *x11) Raise(_ context.Context, window Window) error {
	const fromPager = 2 // focus-stealing prevention lets a pager's request through
	request := xproto.ClientMessageEvent{
		Format: 32, Window: xproto.Window(window.ID), Type: x.atom("_NET_ACTIVE_WINDOW"),
		Data: xproto.ClientMessageDataUnionData32New([]uint32{fromPager, xproto.TimeCurrentTime, 0, 0, 0}),
	}
	return xproto.SendEventChecked(x.conn, false, x.root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, string(request.Bytes())).Check()
}

// Focused goes by where the server sends keys. The window manager's word on that can lag.
func (x *x11) Focused(context.Context) (Window, error) {
	focus, err := xproto.GetInputFocus(x.conn).Reply()
	if err != nil || focus == nil {
		return Window{}, cmp.Or(err, errors.New("the display has closed"))
	}
	listed := ids[xproto.Window](x.property(x.root, "_NET_CLIENT_LIST"))
	for window := focus.Focus; window > xproto.InputFocusPointerRoot; {
		if slices.Contains(listed, window) {
			return x.describe(window), nil
		}
		tree, _ := xproto.QueryTree(x.conn, window).Reply()
		if tree == nil {
			break // it has just closed
		}
		window = tree.Parent
	}
	return Window{}, nil
}

func (x *x11) Press(_ context.Context, chord Chord) (err error) {
	setup := xproto.Setup(x.conn)
	mapping, err := xproto.GetKeyboardMapping(x.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil || mapping == nil {
		return cmp.Or(err, errors.New("the display has closed"))
	}
	var codes []byte
	for _, key := range chord {
		at := slices.Index(mapping.Keysyms, xproto.Keysym(key.keysym))
		if at < 0 {
			return fmt.Errorf("the keyboard layout has no %s key; switch to one that has", key.Name)
		}
		codes = append(codes, byte(setup.MinKeycode)+byte(at/int(mapping.KeysymsPerKeycode)))
	}
	// Every key goes up again, whatever fails. None waits for an answer, lest a held key repeat.
	var sent []xtest.FakeInputCookie
	for _, code := range codes {
		sent = append(sent, xtest.FakeInputChecked(x.conn, xproto.KeyPress, code, 0, x.root, 0, 0, 0))
	}
	for _, code := range slices.Backward(codes) {
		sent = append(sent, xtest.FakeInputChecked(x.conn, xproto.KeyRelease, code, 0, x.root, 0, 0, 0))
	}
	for _, request := range sent {
		err = cmp.Or(err, request.Check())
	}
	return err
}

func (x *x11) Lend(ctx context.Context, text string, reader Window, paste func() error) error {
	board, err := openClipboard(x.env)
	if err != nil {
		return err
	}
	return board.lend(ctx, text, xproto.Window(reader.ID), paste)
}
