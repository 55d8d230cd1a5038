package diff

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Written is a change as a saved patch tells it, for when its repository is not at hand.
type Written struct {
	Files []File
	// contents lack NewLines, since no line beyond the patch can be had.
	contents map[string]Content
}

// ReadWritten reads what Patch wrote, or returns ErrTooLarge.
func ReadWritten(patch io.Reader) (Written, error) {
	limited := &io.LimitedReader{R: patch, N: maxTotalBytes}
	parsed, _, err := gitdiff.Parse(limited)
	if limited.N == 0 {
		return Written{}, ErrTooLarge
	}
	written := Written{Files: []File{}, contents: map[string]Content{}}
	for _, part := range parsed {
		file := fileOf(part)
		content, seen := written.contents[file.Path]
		if seen {
			// A file that became a link is written as deleted, then added.
			old := written.Files[len(written.Files)-1]
			written.Files = written.Files[:len(written.Files)-1]
			file.Status, file.OldMode, file.OldBlob, file.Removed = Modified, old.OldMode, old.OldBlob, old.Removed
		}
		if content.TooLarge = file.Added+file.Removed > maxChangedLines; !content.TooLarge {
			for _, fragment := range part.TextFragments {
				content.Hunks = append(content.Hunks, toHunk(fragment))
			}
		}
		written.Files, written.contents[file.Path] = append(written.Files, file), content
	}
	return written, err
}

// Contents returns the hunks of each file, in the order given.
func (w Written) Contents(files []File) []Content {
	contents := make([]Content, len(files))
	for i, file := range files {
		known := w.contents[file.Path]
		contents[i] = Content{Path: file.Path, Hunks: append([]Hunk{}, known.Hunks...), TooLarge: known.TooLarge}
	}
	return contents
}

func fileOf(part *gitdiff.File) File {
	file := File{
		Path: part.NewName, Status: Modified, Binary: part.IsBinary, OldBlob: part.OldOIDPrefix, NewBlob: part.NewOIDPrefix,
		OldMode: modeOf(part.OldMode), NewMode: modeOf(cmp.Or(part.NewMode, part.OldMode)),
	}
	switch {
	case part.IsNew:
		file.Status, file.OldMode, file.OldBlob = Added, "", ""
	case part.IsDelete:
		file.Status, file.Path, file.NewMode, file.NewBlob = Deleted, part.OldName, "", ""
	case part.IsRename:
		file.Status, file.OldPath = Renamed, part.OldName
	}
	for _, fragment := range part.TextFragments {
		file.Added += int(fragment.LinesAdded)
		file.Removed += int(fragment.LinesDeleted)
	}
	file.Role = RoleOf(file.Path)
	return file
}

// modeOf is empty where the patch does not say, as for a file that was only renamed.
func modeOf(mode os.FileMode) string {
	if mode == 0 {
		return ""
	}
	return fmt.Sprintf("%06o", uint32(mode))
}
