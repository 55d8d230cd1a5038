package automation

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// Chord is keys to hold down together: any modifiers, then one other key.
type Chord []Key

// Key is one key, with its code on each system.
type Key struct {
	Name string
	// keysym is X11's, virtual is Windows's, and mac is a key code, which letters and digits go without.
	keysym       uint32
	virtual, mac uint16
}

var modifiers = []Key{{"shift", 0xffe1, 0x10, 0}, {"ctrl", 0xffe3, 0x11, 0}, {"alt", 0xffe9, 0x12, 0}, {"cmd", 0xffeb, 0x5b, 0}}

var namedKeys = []Key{
	{"enter", 0xff0d, 0x0d, 36}, {"tab", 0xff09, 0x09, 48}, {"escape", 0xff1b, 0x1b, 53}, {"space", 0x20, 0x20, 49},
	{"backspace", 0xff08, 0x08, 51}, {"delete", 0xffff, 0x2e, 117}, {"home", 0xff50, 0x24, 115}, {"end", 0xff57, 0x23, 119},
	{"left", 0xff51, 0x25, 123}, {"up", 0xff52, 0x26, 126}, {"right", 0xff53, 0x27, 124}, {"down", 0xff54, 0x28, 125},
}

var macFunctionKeys = []uint16{122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111}

// ParseChord reads keys such as enter or mod+shift+n. mod is cmd on macOS and ctrl elsewhere.
func ParseChord(text string) (Chord, error) {
	names := strings.Split(strings.ToLower(text), "+")
	var chord Chord
	for i, name := range names {
		key, known := keyNamed(strings.TrimSpace(name))
		if !known || slices.Contains(modifiers, key) == (i == len(names)-1) {
			return nil, fmt.Errorf("%.40q is not a key to press; write any of mod, ctrl, alt, shift and cmd, then a letter, a digit, f1 to f12 or a name such as enter, joined by +", text)
		}
		chord = append(chord, key)
	}
	return chord, nil
}

func keyNamed(name string) (Key, bool) {
	switch name {
	case "mod":
		if name = "ctrl"; runtime.GOOS == "darwin" {
			name = "cmd"
		}
	case "return":
		name = "enter"
	case "esc":
		name = "escape"
	}
	for _, key := range slices.Concat(modifiers, namedKeys) {
		if key.Name == name {
			return key, true
		}
	}
	if len(name) == 1 && strings.ContainsAny(name, "abcdefghijklmnopqrstuvwxyz0123456789") {
		return Key{name, uint32(name[0]), uint16(strings.ToUpper(name)[0]), 0}, true
	}
	digits, function := strings.CutPrefix(name, "f")
	if n, _ := strconv.Atoi(digits); function && n >= 1 && n <= len(macFunctionKeys) {
		return Key{name, uint32(0xffbd + n), uint16(0x6f + n), macFunctionKeys[n-1]}, true
	}
	return Key{}, false
}
