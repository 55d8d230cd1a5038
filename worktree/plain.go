package worktree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"troika/worktree/index"
)

// maxPlainFile is the largest file that is read without git.
const maxPlainFile = 256 << 10

// readPlainFiles settles the suspects that need no git: those that are byte for
// byte what they were, and small edits that git would store as they are.
func (r *Repo) readPlainFiles(dir string, suspects []index.Entry) (settled, unknown []index.Entry, err error) {
	if len(suspects) == 0 {
		return nil, nil, nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	var writes errgroup.Group
	writes.SetLimit(parallelWrites)
	rules := attributeRules{repo: r, root: root, converting: map[string]bool{}}
	mayStore := r.layout.enabled("core.filemode", true) && r.layout.enabled("core.symlinks", true) &&
		len(index.Filter(suspects, func(suspect index.Entry) bool { return suspect.Is(index.Touched) })) <= maxLooseWrites
	for _, suspect := range suspects {
		if suspect.ID == "" && !mayStore {
			unknown = append(unknown, suspect)
			continue
		}
		content, mode := readSmallFile(root, suspect.Path)
		found := index.Entry{ID: index.HashObject(r.layout.hash, "blob", content), Mode: mode}
		switch {
		case found.Same(suspect):
		// Without a carriage return, no rule about line endings changes what is stored.
		case mode != 0 && mayStore && bytes.IndexByte(content, '\r') < 0 && !rules.convert(path.Dir(suspect.Path)):
			writes.Go(func() error {
				_, err := r.writeObject("blob", content)
				return err
			})
		default:
			unknown = append(unknown, suspect)
			continue
		}
		settled = append(settled, withContent(suspect, found))
	}
	return settled, unknown, writes.Wait()
}

// readSmallFile returns a small regular file with its mode in git, or else a zero mode.
func readSmallFile(root *os.Root, name string) (content []byte, mode uint32) {
	file, seen := openRegular(root, name)
	if file == nil {
		return nil, 0
	}
	defer file.Close()
	if seen.Size() > maxPlainFile {
		return nil, 0
	}
	content = make([]byte, seen.Size())
	if _, err := io.ReadFull(file, content); err != nil {
		return nil, 0
	}
	if seen.Mode()&0o100 != 0 {
		return content, index.Executable
	}
	return content, index.Regular
}

// openRegular opens a regular file, or else returns nil.
func openRegular(root *os.Root, name string) (*os.File, fs.FileInfo) {
	seen, err := root.Lstat(name)
	if err != nil || !seen.Mode().IsRegular() {
		return nil, nil
	}
	// A running harness could put a pipe or a link there at any moment.
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil
	}
	if opened, err := file.Stat(); err != nil || !opened.Mode().IsRegular() || !os.SameFile(seen, opened) {
		file.Close()
		return nil, nil
	}
	return file, seen
}

// attributeRules tells where an attribute other than a line ending might change a file's bytes.
type attributeRules struct {
	repo       *Repo
	root       *os.Root
	converting map[string]bool
}

// convert reports whether any attributes file that holds in folder so much as names such an attribute.
func (a attributeRules) convert(folder string) bool {
	converting, known := a.converting[folder]
	if known {
		return converting
	}
	own := path.Join(folder, ".gitattributes")
	if _, err := a.root.Lstat(own); !errors.Is(err, fs.ErrNotExist) {
		content, mode := readSmallFile(a.root, own)
		converting = mode == 0 || namesConversion(string(content))
	}
	if folder != "." {
		converting = converting || a.convert(path.Dir(folder))
	} else {
		converting = converting || slices.ContainsFunc(a.repo.layout.attributeFiles, func(name string) bool { return namesConversion(readText(name)) })
	}
	a.converting[folder] = converting
	return converting
}

func namesConversion(attributes string) bool {
	return strings.Contains(attributes, "filter") || strings.Contains(attributes, "ident") || strings.Contains(attributes, "encoding")
}
