package index

import (
	"bufio"
	"crypto"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unsafe"
)

// ErrUnreadable means that an index is damaged, or has a form that only git reads (split or sparse).
var ErrUnreadable = errors.New("unreadable git index")

const (
	headerSize = 12
	statSize   = 40

	assumeValid = 0x8000
	extended    = 0x4000
	stageMask   = 0x3000
	lengthMask  = 0x0fff

	skipWorktree = 0x4000
	intentToAdd  = 0x2000

	// ownExtension holds a byte of marks for each entry, then the note.
	ownExtension = "TRKA"
)

// File is the content of an index file.
type File struct {
	Entries []Entry
	// Note makes the file Troika's own: it is saved, with every mark, in an extension.
	Note string
}

// Read parses an index of version 2, 3 or 4. A conflicted path gives one doubtful entry.
func Read(path string, hash crypto.Hash) (File, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return File{}, err
	}
	// Paths and ids point into the content, which nothing else holds.
	return parse(unsafe.String(unsafe.SliceData(content), len(content)), hash.Size())
}

func parse(data string, idSize int) (File, error) {
	if len(data) < headerSize+idSize || data[:4] != "DIRC" {
		return File{}, ErrUnreadable
	}
	version, count := number(data[4:]), int(number(data[8:]))
	data = data[headerSize : len(data)-idSize]
	if version < 2 || version > 4 || count < 0 || count > len(data)/statSize {
		return File{}, ErrUnreadable
	}
	file := File{Entries: make([]Entry, 0, count)}
	previous := ""
	for range count {
		entry, size := parseEntry(data, idSize, version == 4, previous)
		if size == 0 || entry.Path < previous {
			return File{}, ErrUnreadable
		}
		if entry.Path != previous {
			file.Entries = append(file.Entries, entry)
		}
		data, previous = data[size:], entry.Path
	}
	for len(data) > 0 {
		// An extension whose name is not in capitals changes what the entries mean.
		if len(data) < 8 || data[0] < 'A' || data[0] > 'Z' || uint64(number(data[4:])) > uint64(len(data)-8) {
			return File{}, ErrUnreadable
		}
		body := data[8:][:number(data[4:])]
		if data[:4] == ownExtension && len(body) >= len(file.Entries) {
			for i := range file.Entries {
				file.Entries[i].Marks = Mark(body[i])
			}
			file.Note = strings.Clone(body[len(file.Entries):])
		}
		data = data[8+len(body):]
	}
	return file, nil
}

// parseEntry returns the first entry and its size, which is 0 when it is damaged.
func parseEntry(data string, idSize int, compressed bool, previous string) (Entry, int) {
	at := statSize + idSize + 2
	if len(data) < at+2 {
		return Entry{}, 0
	}
	entry := Entry{
		ID:    data[statSize : statSize+idSize],
		Mode:  number(data[24:]),
		Stamp: Stamp{number(data), number(data[4:]), number(data[8:]), number(data[12:]), number(data[20:]), number(data[36:])},
	}
	flags, more := short(data[at-2:]), 0
	if flags&extended != 0 {
		more = short(data[at:])
		at += 2
	}
	if flags&assumeValid != 0 {
		entry.Marks |= Assumed
	}
	if more&skipWorktree != 0 {
		entry.Marks |= Absent
	}
	if flags&stageMask != 0 || more&intentToAdd != 0 {
		entry.Marks |= Doubtful
	}
	if flags&stageMask != 0 {
		entry.Marks |= Unmerged
	}
	shared := ""
	if compressed {
		drop, size := offset(data[at:])
		if size == 0 || drop > len(previous) {
			return Entry{}, 0
		}
		shared, at = previous[:len(previous)-drop], at+size
	}
	rest, _, ended := strings.Cut(data[at:], "\x00")
	entry.Path, at = shared+rest, at+len(rest)+1
	if !compressed {
		at = (at + 7) &^ 7
	}
	if !ended || at > len(data) {
		return Entry{}, 0
	}
	return entry, at
}

// offset decodes git's variable-length integer, and returns its size or 0.
func offset(data string) (value, size int) {
	for i := range min(len(data), 4) {
		value |= int(data[i] & 0x7f)
		if data[i] < 0x80 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 0, 0
}

func short(data string) int { return int(data[0])<<8 | int(data[1]) }

func number(data string) uint32 { return uint32(short(data))<<16 | uint32(short(data[2:])) }

// Write saves the file in version 3 of the format.
func (f File) Write(path string, mode fs.FileMode, hash crypto.Hash) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	sum := hash.New()
	out := bufio.NewWriterSize(io.MultiWriter(file, sum), 64<<10)
	f.encode(out)
	if err = out.Flush(); err == nil {
		_, err = file.Write(sum.Sum(nil))
	}
	return errors.Join(err, file.Close())
}

// encode leaves any error for out's Flush to tell.
func (f File) encode(out *bufio.Writer) {
	order := binary.BigEndian
	data := order.AppendUint32([]byte("DIRC\x00\x00\x00\x03"), uint32(len(f.Entries)))
	_, _ = out.Write(data)
	user, group := uint32(max(os.Getuid(), 0)), uint32(max(os.Getgid(), 0))
	for _, entry := range f.Entries {
		s := entry.Stamp
		data = data[:0]
		for _, field := range [...]uint32{s.ChangedSec, s.ChangedNano, s.ModifiedSec, s.ModifiedNano, 0, s.Inode, entry.Mode, user, group, s.Size} {
			data = order.AppendUint32(data, field)
		}
		data = append(data, entry.ID...)
		if flags := uint16(min(len(entry.Path), lengthMask)); entry.Is(Absent) {
			data = order.AppendUint16(order.AppendUint16(data, flags|extended), skipWorktree)
		} else {
			data = order.AppendUint16(data, flags)
		}
		data = append(data, entry.Path...)
		data = append(data, "\x00\x00\x00\x00\x00\x00\x00\x00"[len(data)%8:]...)
		_, _ = out.Write(data)
	}
	if f.Note != "" {
		data = order.AppendUint32([]byte(ownExtension), uint32(len(f.Entries)+len(f.Note)))
		for i := range f.Entries {
			data = append(data, byte(f.Entries[i].Marks))
		}
		_, _ = out.Write(append(data, f.Note...))
	}
}
