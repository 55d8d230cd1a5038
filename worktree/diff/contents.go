package diff

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"troika/worktree/git"
)

// The limits for display: of either side of one file, and of all files in one call.
const (
	maxFileBytes    = 4 << 20
	maxTotalBytes   = 32 << 20
	maxChangedLines = 20_000
)

// Contents returns the hunks of each file, in the order given. It runs the same
// few git commands for any number of files. A binary file has no hunks.
func Contents(ctx context.Context, store git.Dir, files []File) ([]Content, error) {
	contents := make([]Content, len(files))
	var texts []int
	for i, file := range files {
		contents[i] = Content{Path: file.Path, Hunks: []Hunk{}}
		if file.OldMode == gitlinkMode || file.NewMode == gitlinkMode {
			contents[i].Hunks = []Hunk{submoduleHunk(file)}
		} else if !file.Binary {
			texts = append(texts, i)
		}
	}
	texts, err := dropLarge(ctx, store, files, texts, contents)
	if err != nil || len(texts) == 0 {
		return contents, err
	}
	patches, err := comparePairs(ctx, store, files, texts)
	if err != nil {
		return nil, err
	}
	for _, patch := range patches {
		at, err := strconv.Atoi(path.Base(max(patch.OldName, patch.NewName)))
		if err != nil {
			return nil, err
		}
		for _, fragment := range patch.TextFragments {
			contents[at].Hunks = append(contents[at].Hunks, toHunk(fragment))
		}
	}
	return contents, countNewLines(ctx, store, files, texts, contents)
}

// dropLarge marks the files that are past a limit, and returns the others.
func dropLarge(ctx context.Context, store git.Dir, files []File, texts []int, contents []Content) ([]int, error) {
	measured := make([]File, len(texts))
	for i, at := range texts {
		measured[i] = files[at]
	}
	sizes, err := sizesOf(ctx, store, measured)
	if err != nil {
		return nil, err
	}
	var small []int
	total := 0
	for i, at := range texts {
		before, after := sizes[i][0], sizes[i][1]
		contents[at].TooLarge = max(before, after) > maxFileBytes || total+before+after > maxTotalBytes ||
			files[at].Added+files[at].Removed > maxChangedLines
		if !contents[at].TooLarge {
			small, total = append(small, at), total+before+after
		}
	}
	return small, nil
}

// comparePairs diffs each file's two blobs, as two flat trees in which a file's name is its position.
func comparePairs(ctx context.Context, store git.Dir, files []File, texts []int) ([]*gitdiff.File, error) {
	var sides [2]strings.Builder
	for _, at := range texts {
		for side, id := range []string{files[at].OldBlob, files[at].NewBlob} {
			if id != "" {
				fmt.Fprintf(&sides[side], "100644 blob %s\t%d\n", id, at)
			}
		}
	}
	output, err := store.Feed(ctx, strings.NewReader(sides[0].String()+"\n"+sides[1].String()+"\n"), "mktree", "--batch")
	if err != nil {
		return nil, err
	}
	from, to, _ := strings.Cut(output, "\n")
	var patch bytes.Buffer
	if err := plain(store).Stream(ctx, nil, &patch, compare(from, to, "--no-renames", "--patch", "--text")...); err != nil {
		return nil, err
	}
	patches, _, err := gitdiff.Parse(&patch)
	return patches, err
}

func toHunk(fragment *gitdiff.TextFragment) Hunk {
	hunk := Hunk{OldStart: int(fragment.OldPosition), NewStart: int(fragment.NewPosition), Section: fragment.Comment, Lines: make([]Line, len(fragment.Lines))}
	for i, line := range fragment.Lines {
		hunk.Lines[i] = Line{Op: line.Op.String(), Text: strings.TrimSuffix(line.Line, "\n"), NoNewline: line.NoEOL()}
	}
	markWords(hunk.Lines)
	return hunk
}

func submoduleHunk(file File) Hunk {
	hunk := Hunk{OldStart: 1, NewStart: 1}
	if file.OldMode == gitlinkMode {
		hunk.Lines = append(hunk.Lines, Line{Op: "-", Text: "Subproject commit " + file.OldBlob})
	}
	if file.NewMode == gitlinkMode {
		hunk.Lines = append(hunk.Lines, Line{Op: "+", Text: "Subproject commit " + file.NewBlob})
	}
	return hunk
}

func countNewLines(ctx context.Context, store git.Dir, files []File, texts []int, contents []Content) error {
	var ids strings.Builder
	for _, at := range texts {
		ids.WriteString(files[at].NewBlob + "\n")
	}
	var output bytes.Buffer
	if err := store.Stream(ctx, strings.NewReader(ids.String()), &output, "cat-file", "--batch=%(objectsize)"); err != nil {
		return err
	}
	for _, at := range texts {
		header, err := output.ReadString('\n')
		if err != nil {
			return err
		}
		if size, _ := strconv.Atoi(strings.TrimSpace(header)); !strings.HasSuffix(header, "missing\n") {
			// Git ends each object with a line feed, which also counts an unfinished last line.
			content := output.Next(size + 1)
			if contents[at].NewLines = bytes.Count(content, []byte("\n")); size == 0 || content[size-1] == '\n' {
				contents[at].NewLines--
			}
		}
	}
	return nil
}
