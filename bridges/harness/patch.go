package harness

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// maxPreview bounds the files and patches that an approval shows.
const maxPreview = 256 << 10

// Relative shortens a path inside the tree for people to read.
func Relative(tree, path string) string {
	if inside, err := filepath.Rel(tree, path); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return path
}

// TreeFile reads a text file for a preview. It is empty for a file that is
// missing, large or outside the tree: the engine may read more than the harness.
func TreeFile(tree, path string) string {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return ""
	}
	defer root.Close()
	path = Relative(tree, path)
	if info, err := root.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxPreview {
		return ""
	}
	file, err := root.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxPreview))
	return string(content)
}

// SharedEnds counts the lines that two versions have in common at the start, and then at the end.
func SharedEnds(old, changed []string) (head, tail int) {
	for head < min(len(old), len(changed)) && old[head] == changed[head] {
		head++
	}
	for tail < min(len(old), len(changed))-head && old[len(old)-1-tail] == changed[len(changed)-1-tail] {
		tail++
	}
	return head, tail
}

// Patch shows a proposed edit as a unified diff of one hunk.
func Patch(path, before, after string) string {
	old, changed := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	head, tail := SharedEnds(old, changed)
	const context = 3
	start, following := max(0, head-context), min(tail, context)
	var hunk strings.Builder
	span := func(lines []string) string {
		count := len(lines) - tail + following - start
		return fmt.Sprintf("%d,%d", start+min(count, 1), count)
	}
	fmt.Fprintf(&hunk, "@@ -%s +%s @@\n", span(old), span(changed))
	mark := func(sign string, lines []string) {
		for _, line := range lines {
			hunk.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	mark(" ", old[start:head])
	// A harness that rewrites a whole file usually keeps most of its lines.
	differ := diffmatchpatch.New()
	from, to, lines := differ.DiffLinesToRunes(strings.Join(old[head:len(old)-tail], ""), strings.Join(changed[head:len(changed)-tail], ""))
	signs := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffDelete: "-", diffmatchpatch.DiffEqual: " ", diffmatchpatch.DiffInsert: "+"}
	for _, part := range differ.DiffCharsToLines(differ.DiffMainRunes(from, to, false), lines) {
		mark(signs[part.Type], slices.Collect(strings.Lines(part.Text)))
	}
	mark(" ", old[len(old)-tail:][:following])
	return FilePatch(path, path, hunk.String())
}

// FilePatch puts a file's header on its hunks.
func FilePatch(from, to, hunks string) string {
	return fmt.Sprintf("--- a/%s\n+++ b/%s\n%s", from, to, Head(hunks, maxPreview))
}
