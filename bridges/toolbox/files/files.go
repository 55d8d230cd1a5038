// Package files reads and writes the text files of a working tree for a confined
// harness. No path or link leads out of the tree, since the engine may reach more than the harness.
package files

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"troika/worktree"
	"troika/worktree/ignore"
	"troika/worktree/index"
	"troika/worktree/scan"
)

// largest is the most that is read of one file.
const largest = 8 << 20

// ErrNotPlain is a name that leads to a folder, a pipe or the like.
var ErrNotPlain = errors.New("is not a plain file")

// Tree is the absolute path of a working tree.
type Tree string

// File is a text file's content, with its byte order mark and line ends.
type File struct {
	Text     string
	encoding encoding.Encoding
}

// Name returns a path as the tree knows it: relative, with forward slashes.
func (t Tree) Name(path string) (string, error) {
	if path == "" {
		return "", errors.New("name a file under path")
	}
	name := filepath.Clean(filepath.FromSlash(path))
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(string(t), name)
	}
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s is outside the working tree, %s", path, t)
	}
	return filepath.ToSlash(name), nil
}

// Path is the absolute path of a name.
func (t Tree) Path(name string) string { return filepath.Join(string(t), filepath.FromSlash(name)) }

// Read returns a file that is UTF-8, or UTF-16 with a byte order mark.
func (t Tree) Read(name string) (File, error) {
	file, err := t.decoded(name)
	if err == nil && !utf8.ValidString(file.Text) {
		return File{}, notText(name)
	}
	return file, err
}

// Text is Read for a search, which writes nothing back. So a file in another encoding, such as GBK, is read as far as it can be.
func (t Tree) Text(name string) (string, error) {
	file, err := t.decoded(name)
	if !utf8.ValidString(file.Text) {
		file.Text = strings.ToValidUTF8(file.Text, "\uFFFD")
	}
	return strings.TrimPrefix(file.Text, "\uFEFF"), err
}

func notText(name string) error {
	return fmt.Errorf("%s is not UTF-8 or UTF-16 text; use another tool for it", name)
}

func (t Tree) decoded(name string) (File, error) {
	content, err := t.content(name)
	if err != nil {
		return File{}, explain(name, err)
	}
	var read File
	for mark, order := range map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian} {
		if bytes.HasPrefix(content, []byte(mark)) {
			read.encoding = unicode.UTF16(order, unicode.IgnoreBOM)
			content, err = read.encoding.NewDecoder().Bytes(content)
		}
	}
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return File{}, notText(name)
	}
	read.Text = string(content)
	return read, nil
}

func (t Tree) content(name string) ([]byte, error) {
	root, err := os.OpenRoot(string(t))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe must not hold the call
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s %w", name, ErrNotPlain)
	case info.Size() > largest:
		return nil, fmt.Errorf("%s is over %d MB; use a script or another tool for it", name, largest>>20)
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, largest))
	return content.Bytes(), err
}

// Write replaces or creates a file in one step. It keeps the mode, the encoding and any link to it.
func (t Tree) Write(name string, file File) error {
	root, err := os.OpenRoot(string(t))
	if err != nil {
		return err
	}
	defer root.Close()
	if name, err = t.followed(name); err != nil {
		return err
	}
	if slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		return fmt.Errorf("%s is git's own file; change it with git", name)
	}
	if file.encoding != nil {
		if file.Text, err = file.encoding.NewEncoder().String(file.Text); err != nil {
			return err
		}
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return explain(name, err)
	}
	temp := filepath.Join(filepath.Dir(name), ".troika-"+rand.Text())
	err = root.WriteFile(temp, []byte(file.Text), 0o666)
	if old, missing := root.Stat(name); err == nil && missing == nil {
		err = root.Chmod(temp, old.Mode().Perm())
	}
	if err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		_ = root.Remove(temp) // it may never have been made
	}
	return explain(name, err)
}

// followed returns the name that a path leads to, as far as it exists.
func (t Tree) followed(name string) (string, error) {
	top, err := filepath.EvalSymlinks(string(t))
	if err != nil {
		return "", err
	}
	for known, rest := t.Path(name), ""; known != filepath.Dir(known); known, rest = filepath.Dir(known), filepath.Join(filepath.Base(known), rest) {
		if real, err := filepath.EvalSymlinks(known); err == nil {
			return Tree(top).Name(filepath.Join(real, rest))
		}
	}
	return name, nil
}

// List returns the plain files that git would not ignore, sorted, each with its stamp.
func (t Tree) List(ctx context.Context) ([]index.Entry, error) {
	found, err := scan.Folder{
		Root:  string(t),
		Rules: ignore.New(func() string { return "node_modules/\n/" + worktree.BriefFile }, false),
		Skip:  func(string, index.Stamp) bool { return false },
	}.Scan(ctx)
	return found.Suspects, err
}

// explain names the file as the harness did.
func explain(name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", name, failed.Err)
	}
	return err
}
