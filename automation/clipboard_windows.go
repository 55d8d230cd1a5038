package automation

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"time"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	unicodeText = 13
	// pasteTakes is how long the window is given to read: Windows does not say when it has.
	pasteTakes = time.Second
)

// notMemory are the clipboard formats whose data is a drawing handle. A bitmap is also there as a DIB.
var notMemory = []uintptr{2, 3, 9, 14, 0x80, 0x82, 0x83, 0x8e}

var kernel32 = windows.NewLazySystemDLL("kernel32.dll")

func kernel(name string, args ...uintptr) uintptr {
	result, _, _ := kernel32.NewProc(name).Call(args...)
	return result
}

// form is the clipboard's content in one format.
type form struct {
	format uintptr
	data   []byte
}

func (win32) Lend(ctx context.Context, text string, _ Window, paste func() error) error {
	lent, err := binary.Append(nil, binary.LittleEndian, append(utf16.Encode([]rune(text)), 0))
	if err != nil {
		return err
	}
	var saved []form
	if err := withClipboard(ctx, func() error {
		saved = readForms()
		return writeForms([]form{{unicodeText, lent}})
	}); err != nil {
		return err
	}
	if err = paste(); err == nil {
		time.Sleep(pasteTakes)
	}
	return cmp.Or(err, withClipboard(context.WithoutCancel(ctx), func() error {
		if !slices.ContainsFunc(readForms(), func(now form) bool {
			return now.format == unicodeText && len(now.data) >= len(lent) && slices.Equal(now.data[:len(lent)], lent)
		}) {
			return nil // the user has copied something since
		}
		return writeForms(saved)
	}))
}

// withClipboard runs use while the clipboard is open, which it is to one thread at a time.
func withClipboard(ctx context.Context, use func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if opened, err := poll(ctx, 5*time.Second, func() (bool, error) { return user("OpenClipboard", 0) != 0, nil }); !opened {
		return cmp.Or(err, errors.New("another program is holding the clipboard; try again"))
	}
	defer user("CloseClipboard")
	return use()
}

func readForms() (forms []form) {
	for format := user("EnumClipboardFormats", 0); format != 0; format = user("EnumClipboardFormats", format) {
		if slices.Contains(notMemory, format) || format >= 0x200 && format <= 0x3ff {
			continue // the last are private handles
		}
		handle := user("GetClipboardData", format)
		data := make([]byte, kernel("GlobalSize", handle))
		if len(data) == 0 {
			continue
		}
		if memory := kernel("GlobalLock", handle); memory != 0 {
			_, _, _ = kernel32.NewProc("RtlMoveMemory").Call(uintptr(unsafe.Pointer(&data[0])), memory, uintptr(len(data)))
			kernel("GlobalUnlock", handle)
			forms = append(forms, form{format, data})
		}
	}
	return forms
}

func writeForms(forms []form) (err error) {
	const movable = 2
	user("EmptyClipboard")
	for _, form := range forms {
		handle := kernel("GlobalAlloc", movable, uintptr(len(form.data)))
		memory := kernel("GlobalLock", handle)
		if memory != 0 {
			_, _, _ = kernel32.NewProc("RtlMoveMemory").Call(memory, uintptr(unsafe.Pointer(&form.data[0])), uintptr(len(form.data)))
			kernel("GlobalUnlock", handle)
		}
		if memory == 0 || user("SetClipboardData", form.format, handle) == 0 {
			kernel("GlobalFree", handle)
			err = errors.New("the clipboard could not be written")
		}
	}
	return err
}
