package diff

import (
	"bytes"
	"context"
	"errors"
	"io"

	"troika/worktree/git"
)

var errSubmodule = errors.New("the change takes a submodule's place")

// Patch writes the exact change, binary files included, in a form that `git apply` takes.
func Patch(ctx context.Context, store git.Dir, from, to string, w io.Writer) error {
	// Most binary files are compressed already, and trying again is five sixths of the time.
	raw := store.WithConfig(git.Setting{Key: "core.looseCompression", Value: "0"})
	return patch(ctx, raw, from, to, w, "--patch", "--binary", "--full-index")
}

// Text is Patch for a reader: it names a binary file, and leaves out its data.
func Text(ctx context.Context, store git.Dir, from, to string, w io.Writer) error {
	return patch(ctx, store, from, to, w, "--patch")
}

func patch(ctx context.Context, store git.Dir, from, to string, w io.Writer, options ...string) error {
	if from == to {
		return nil
	}
	// One run of git does for most changes: its list of files comes first, and shows whether that holds.
	listed := &afterList{patch: w}
	err := plain(store).Stream(ctx, nil, listed, compare(from, to, append(options, "--raw", "-z")...)...)
	if !listed.submodule {
		return err
	}
	if _, from, err = list(ctx, store, from, to, "--no-renames"); err != nil {
		return err
	}
	return plain(store).Stream(ctx, nil, w, compare(from, to, options...)...)
}

// afterList passes on the patch that follows a raw list, unless the list changes a submodule.
type afterList struct {
	patch     io.Writer
	list      []byte
	passed    bool
	submodule bool
}

func (a *afterList) Write(p []byte) (int, error) {
	if a.passed {
		return a.patch.Write(p)
	}
	searched := max(len(a.list)-1, 0)
	a.list = append(a.list, p...)
	end := bytes.Index(a.list[searched:], []byte{0, 0})
	if end < 0 {
		return len(p), nil
	}
	if a.submodule = bytes.Contains(a.list[:searched+end], []byte(":"+gitlinkMode+" ")); a.submodule {
		return 0, errSubmodule
	}
	a.passed = true
	_, err := a.patch.Write(a.list[searched+end+2:])
	a.list = a.list[:searched+end]
	return len(p), err
}
