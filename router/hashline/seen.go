package hashline

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// versionsKept is how many states of a file a reader's anchors may come from.
const versionsKept = 16

// Seen remembers the lines of one file that a reader was shown. Anchors vouch for
// the ends of a range; this vouches for the lines between. The zero value has seen nothing.
type Seen struct{ versions []version }

// version is one state of the file, with the hash of each shown line by its index.
type version struct {
	digest [sha256.Size]byte
	lines  map[int][sha256.Size]byte
}

// Show returns tagged lines from the index start on: at most count, and no more
// than fit in size bytes, though always one. total counts the file's lines.
func (s *Seen) Show(content string, start, count, size int) (shown []string, total int) {
	digest := sha256.Sum256([]byte(content))
	current := version{digest, map[int][sha256.Size]byte{}}
	if i := slices.IndexFunc(s.versions, func(v version) bool { return v.digest == digest }); i >= 0 {
		current = s.versions[i]
		s.versions = slices.Delete(s.versions, i, i+1)
	}
	s.versions = append(s.versions[max(0, len(s.versions)+1-versionsKept):], current)

	tagged := split(Tag(content))
	for at := max(start, 0); at < len(tagged) && len(shown) < count; at++ {
		if size -= len(tagged[at]); size < 0 && len(shown) > 0 {
			break
		}
		_, text, _ := strings.Cut(tagged[at], "|")
		current.lines[at] = sha256.Sum256([]byte(strings.TrimSuffix(text, "\n")))
		shown = append(shown, tagged[at])
	}
	return shown, len(tagged)
}

// Edit is the function Edit, but also refuses a range whose inner lines are not as they were shown.
func (s *Seen) Edit(content string, changes []Change) (string, error) {
	lines := split(strings.TrimPrefix(content, byteOrderMark))
	hashes := sumsOf(lines)
	for i, change := range changes {
		start, end, err := change.span(hashes)
		if err != nil || end-start <= 2 {
			continue // Edit reports the error
		}
		_, moved, _ := find(hashes, change.From)
		if !slices.ContainsFunc(s.versions, func(v version) bool { return v.showed(lines[start:end], start-moved) }) {
			return "", fmt.Errorf("edit %d: the lines between %s and %s have changed or were never read; read them first", i+1, change.From, change.To)
		}
	}
	return Edit(content, changes)
}

func (v version) showed(lines []string, start int) bool {
	for i, line := range lines {
		if v.lines[start+i] != sha256.Sum256([]byte(trimEnd(line))) {
			return false
		}
	}
	return true
}
