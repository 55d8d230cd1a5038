package hashline

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"troika/router/config"
)

// ApplyPatch applies a git or unified diff to the files under root: all of it, or
// none. It writes nothing outside root, through a link or into .git.
func ApplyPatch(root *os.Root, patch []byte) error {
	files, err := parsePatch(patch)
	if err != nil {
		return err
	}
	s := stage{root: root, before: map[string]*entry{}, after: map[string]*entry{}}
	// Renames happen at once, so two files may swap names.
	for _, file := range files {
		if file.IsRename {
			s.after[file.OldName] = nil
		}
	}
	for _, file := range files {
		if err := s.apply(file); err != nil {
			return fmt.Errorf("the patch does not apply to %q: %w", cmp.Or(file.NewName, file.OldName), err)
		}
	}
	return s.commit()
}

func parsePatch(patch []byte) ([]*gitdiff.File, error) {
	text := strings.TrimPrefix(string(patch), byteOrderMark)
	// Git never ends its first line so. PowerShell's > does, and may write UTF-16.
	if first, _, _ := strings.Cut(text, "\n"); strings.Contains(first, "\r") || strings.Contains(first, "\x00") {
		var err error
		if text, err = config.Text(patch); err != nil {
			return nil, fmt.Errorf("the patch cannot be read: %w", err)
		}
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	files, preamble, err := gitdiff.Parse(strings.NewReader(text))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the patch cannot be read (%w); make it with git diff --binary", err)
	case len(files) == 0:
		return nil, errors.New("the patch names no file; make it with git diff --binary")
	case lacksPrefixes(text):
		return nil, errors.New("the patch's paths lack their a/ and b/; make it with git diff --binary --src-prefix=a/ --dst-prefix=b/")
	case dropsLines(strings.TrimPrefix(text, preamble), files):
		return nil, errors.New("a hunk of the patch has more lines than its header counts; make it with git diff --binary")
	}
	if !strings.Contains("\n"+text, "\ndiff --git ") {
		dropPrefixes(files, text)
	}
	return files, nil
}

// lacksPrefixes finds a header of git diff --no-prefix, whose first folder the parser would drop.
func lacksPrefixes(text string) bool {
	for line := range strings.Lines(text) {
		names, isHeader := strings.CutPrefix(trimEnd(line), "diff --git ")
		if first := names[:len(names)/2]; isHeader && strings.Contains(first, "/") && names == first+" "+first {
			return true
		}
	}
	return false
}

// dropsLines finds changed lines past a hunk's count, which the parser skips in silence.
func dropsLines(text string, files []*gitdiff.File) bool {
	changes := func(line string) int {
		if strings.IndexAny(line, "+-") != 0 || strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") || line == "-- " {
			return 0
		}
		return 1
	}
	left := 0
	for line := range strings.Lines(text) {
		left += changes(trimEnd(line))
	}
	for _, file := range files {
		for _, fragment := range file.TextFragments {
			for _, line := range fragment.Lines {
				left -= changes(trimEnd(line.String()))
			}
		}
	}
	return left > 0
}

// dropPrefixes removes a/ and b/, which the parser does only under a git header.
func dropPrefixes(files []*gitdiff.File, text string) {
	// An old name that starts with b/ too is in a folder of that name.
	inFolder := map[string]bool{}
	for line := range strings.Lines(text) {
		if name, ok := strings.CutPrefix(trimEnd(line), "--- b/"); ok {
			name, _, _ = strings.Cut(name, "\t")
			inFolder[name] = true
		}
	}
	for _, file := range files {
		if file.IsDelete {
			file.OldName = strings.TrimPrefix(file.OldName, "a/")
		} else if name, ok := strings.CutPrefix(file.NewName, "b/"); ok && (file.IsNew || !inFolder[name]) {
			file.OldName, file.NewName = name, name
		}
	}
}

// The kinds of file, as git writes them in a mode.
const (
	gitKind      = 0o170000
	gitLink      = 0o120000
	gitSubmodule = 0o160000
)

func (s *stage) apply(file *gitdiff.File) error {
	if file.OldMode&gitKind == gitSubmodule || file.NewMode&gitKind == gitSubmodule {
		return errors.New("it is a submodule, which a patch cannot change; leave it out")
	}
	old, err := s.source(file)
	if err != nil {
		return err
	}
	content, err := patched(old.content, file)
	switch {
	case err != nil:
		return err
	case file.IsDelete && content != "":
		return errors.New("it holds more than the patch deletes; read the file again")
	case file.IsDelete:
		s.after[file.OldName] = nil
		return nil
	}
	if taken, err := s.current(file.NewName); err != nil {
		return err
	} else if taken != nil && (file.IsNew || file.NewName != file.OldName) {
		return errors.New("it already exists; change it in place of creating it")
	}
	s.after[file.NewName] = &entry{content, withGitMode(old.mode, file.NewMode)}
	return nil
}

// source returns the file that a change starts from.
func (s *stage) source(file *gitdiff.File) (old *entry, err error) {
	switch {
	case file.IsNew:
		return &entry{mode: 0o644}, nil
	case file.IsRename || file.IsCopy:
		old, err = s.original(file.OldName)
	default:
		old, err = s.current(file.OldName)
	}
	if err == nil && old == nil {
		err = fmt.Errorf("there is no file %q; check the path", file.OldName)
	}
	return old, err
}

func withGitMode(mode, git fs.FileMode) fs.FileMode {
	switch {
	case git == 0:
		return mode
	case git&gitKind == gitLink:
		return fs.ModeSymlink
	case git&0o100 != 0:
		return cmp.Or(mode.Perm(), 0o644) | 0o111
	}
	return cmp.Or(mode.Perm(), 0o644) &^ 0o111
}

func patched(content string, file *gitdiff.File) (string, error) {
	switch {
	case !file.IsBinary:
		return applyHunks(content, file.TextFragments)
	case !file.IsNew && !isBlob(content, file.OldOIDPrefix):
		return "", errors.New("it is not the binary file that the patch was made from; make the patch again")
	case file.IsDelete:
		return "", nil
	case file.BinaryFragment == nil:
		return "", errors.New("the patch lacks its binary data; make it with git diff --binary")
	}
	var out bytes.Buffer
	err := gitdiff.Apply(&out, strings.NewReader(content), file)
	return out.String(), err
}

// isBlob anchors a binary file, which has no lines, by its git object id.
func isBlob(content, id string) bool {
	blob := fmt.Appendf(nil, "blob %d\x00%s", len(content), content)
	ids := []string{fmt.Sprintf("%x", sha1.Sum(blob)), fmt.Sprintf("%x", sha256.Sum256(blob))}
	return id != "" && slices.ContainsFunc(ids, func(whole string) bool { return strings.HasPrefix(whole, id) })
}
