package diff

import (
	"context"
	"io"

	"troika/worktree/git"
)

// Patch writes the exact change, binary files included, in a form that `git apply` takes.
func Patch(ctx context.Context, store git.Dir, from, to string, w io.Writer) error {
	// Most binary files are compressed already, and trying again is five sixths of the time.
	raw := store.WithConfig(git.Setting{Key: "core.looseCompression", Value: "0"})
	return patch(ctx, raw, from, to, w, hugeFile.writeData, "--patch", "--binary", "--full-index")
}

// Text is Patch for a reader: it names a binary file, and leaves out its data.
func Text(ctx context.Context, store git.Dir, from, to string, w io.Writer) error {
	return patch(ctx, store, from, to, w, hugeFile.writeName, "--patch")
}

// patch has git write all but the huge files, which follow as writeHuge has them.
func patch(ctx context.Context, store git.Dir, from, to string, w io.Writer, writeHuge func(hugeFile, context.Context, git.Dir, io.Writer) error, options ...string) error {
	files, from, err := list(ctx, store, from, to, "--no-renames")
	if err != nil || len(files) == 0 {
		return err
	}
	huge, err := hugeFiles(ctx, store, files)
	if err != nil {
		return err
	}
	args := compare(from, to, options...)
	for _, file := range huge {
		args = append(args, ":(exclude,literal)"+file.Path)
	}
	if err := plain(store).Stream(ctx, nil, w, args...); err != nil {
		return err
	}
	for _, file := range huge {
		if err := writeHuge(file, ctx, store, w); err != nil {
			return err
		}
	}
	return nil
}
