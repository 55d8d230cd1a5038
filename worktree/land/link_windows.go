package land

import (
	"encoding/binary"
	"os"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// link makes a hard link to a file and a junction to a folder. Unlike a symbolic link, neither needs a privilege.
func link(from, to string) error {
	if info, err := os.Stat(from); err != nil || !info.IsDir() {
		return os.Link(from, to)
	}
	if err := os.Mkdir(to, 0o777); err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	dir, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_OPEN_REPARSE_POINT|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(dir)
	// A REPARSE_DATA_BUFFER: the tag, the length, then the target and an empty name for display.
	target := utf16.Encode([]rune(`\??\` + from))
	size := uint16(2 * len(target))
	data := binary.LittleEndian.AppendUint32(nil, windows.IO_REPARSE_TAG_MOUNT_POINT)
	for _, field := range append(append([]uint16{size + 12, 0, 0, size, size + 2, 0}, target...), 0, 0) {
		data = binary.LittleEndian.AppendUint16(data, field)
	}
	var returned uint32
	return windows.DeviceIoControl(dir, windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, &returned, nil)
}
