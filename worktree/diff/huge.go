package diff

import (
	"bufio"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"troika/worktree/git"
)

// hugeFile is an added or deleted file past binaryPast. Git would hold it in memory
// whole, twice over for a patch, so its part of one is written here as it is read.
type hugeFile struct {
	File
	size int
}

// hugeFiles picks them from a list without renames, which it uses up.
func hugeFiles(ctx context.Context, store git.Dir, files []File) ([]hugeFile, error) {
	oneSided := slices.DeleteFunc(files, func(file File) bool { return file.Status == Modified })
	sizes, err := sizesOf(ctx, store, oneSided)
	var huge []hugeFile
	for i, size := range sizes {
		file := hugeFile{oneSided[i], size[0] + size[1]}
		// Git tells of a move without the data, and cannot leave out a file alone if a folder has its name.
		if file.size > binaryPast && !slices.ContainsFunc(oneSided, func(other File) bool {
			return other.OldBlob == file.NewBlob && other.NewBlob == file.OldBlob || strings.HasPrefix(other.Path, file.Path+"/")
		}) {
			huge = append(huge, file)
		}
	}
	return huge, err
}

// name is the file's name on one side of a patch.
func (f hugeFile) name(side string) string {
	if strings.ContainsFunc(f.Path, func(c rune) bool { return c < ' ' || c == '"' || c == '\\' }) {
		return git.Quote(side + f.Path)
	}
	return side + f.Path
}

func (f hugeFile) header() string {
	names, none := "diff --git "+f.name("a/")+" "+f.name("b/"), strings.Repeat("0", len(f.OldBlob+f.NewBlob))
	if f.Status == Added {
		return fmt.Sprintf("%s\nnew file mode %s\nindex %s..%s\n", names, f.NewMode, none, f.NewBlob)
	}
	return fmt.Sprintf("%s\ndeleted file mode %s\nindex %s..%s\n", names, f.OldMode, f.OldBlob, none)
}

func (f hugeFile) writeName(_ context.Context, _ git.Dir, w io.Writer) error {
	old, next := f.name("a/"), "/dev/null"
	if f.Status == Added {
		old, next = next, f.name("b/")
	}
	_, err := fmt.Fprintf(w, "%sBinary files %s and %s differ\n", f.header(), old, next)
	return err
}

// writeData gives the new content and then the old, so that the patch also applies in reverse.
func (f hugeFile) writeData(ctx context.Context, store git.Dir, w io.Writer) error {
	out := bufio.NewWriterSize(w, 256<<10)
	fmt.Fprint(out, f.header(), "GIT binary patch\n")
	for _, id := range []string{f.NewBlob, f.OldBlob} {
		lines := &base85Lines{out: out}
		stored, _ := zlib.NewWriterLevel(lines, zlib.NoCompression)
		if id == "" {
			fmt.Fprintln(out, "literal 0")
		} else {
			fmt.Fprintln(out, "literal", f.size)
			if err := store.Stream(ctx, nil, stored, "cat-file", "blob", id); err != nil {
				return err
			}
		}
		if err := errors.Join(stored.Close(), lines.Close()); err != nil {
			return err
		}
	}
	return out.Flush()
}
