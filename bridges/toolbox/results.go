package toolbox

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	previewSize = 2 << 10
	// storeSize bounds the stored results together. The oldest go first.
	storeSize = 256 << 20
	// matchContext is how much of a long line is shown on each side of a match.
	matchContext = 160
)

// results keeps large results on disk, out of the model's context.
type results struct {
	dir    string
	inline int

	mu     sync.Mutex
	stored []storedResult
	size   int
}

type storedResult struct {
	ref  string
	size int
}

// shorten returns a small text as it is, and a large one as its start, its size and a ref.
func (r *results) shorten(text string) string {
	if len(text) <= r.inline {
		return text
	}
	preview := text[:boundary(text, min(previewSize, r.inline))]
	ref, err := r.store(text)
	if err != nil {
		return fmt.Sprintf("%s\n[Cut: the result has %d bytes and could not be stored: %v]", preview, len(text), err)
	}
	return fmt.Sprintf("%s\n[The result has %d bytes. Use read with ref %q and offset %d for more, or with a query to search it.]", preview, len(text), ref, len(preview))
}

func (r *results) store(text string) (string, error) {
	ref := "r" + strings.ToLower(rand.Text()[:8]) // not a counter: a ref from an earlier run must not find another result
	if err := os.WriteFile(filepath.Join(r.dir, ref), []byte(text), 0o600); err != nil {
		return "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stored, r.size = append(r.stored, storedResult{ref, len(text)}), r.size+len(text)
	for r.size > storeSize && len(r.stored) > 1 {
		_ = os.Remove(filepath.Join(r.dir, r.stored[0].ref)) // the folder goes when the box closes
		r.stored, r.size = r.stored[1:], r.size-r.stored[0].size
	}
	return ref, nil
}

// read returns a page from offset, or with a query the places after offset that hold it.
func (r *results) read(ref string, offset int, query string) (string, error) {
	r.mu.Lock()
	known := slices.ContainsFunc(r.stored, func(each storedResult) bool { return each.ref == ref })
	r.mu.Unlock()
	if !known {
		return "", fmt.Errorf("no result is stored as %.40q; a ref lasts only for the turn that made it", ref)
	}
	content, err := os.ReadFile(filepath.Join(r.dir, ref))
	if err != nil {
		return "", err
	}
	text := string(content)
	if offset < 0 || offset > len(text) {
		return "", fmt.Errorf("the offset must be from 0 to %d", len(text))
	}
	if offset = boundary(text, offset); query != "" {
		return matches(text, offset, query, r.inline), nil
	}
	end := boundary(text, offset+r.inline)
	if end == len(text) {
		return text[offset:] + "\n[End of the result.]", nil
	}
	return fmt.Sprintf("%s\n[Of %d bytes. The next offset is %d.]", text[offset:end], len(text), end), nil
}

// matches lists the lines that hold query, each after its offset. A long line is cut round the match.
func matches(text string, offset int, query string, limit int) string {
	folded, wanted := foldASCII(text), foldASCII(query)
	var found strings.Builder
	for {
		at := strings.Index(folded[offset:], wanted)
		switch at += offset; {
		case at < offset && found.Len() == 0:
			return "Nothing holds that text."
		case at < offset:
			return found.String()
		case found.Len() >= limit:
			return fmt.Sprintf("%s[There are more. The next offset is %d.]", &found, offset)
		}
		start, end := boundary(text, max(offset, at-matchContext)), boundary(text, at+len(query)+matchContext)
		start += strings.LastIndexByte(text[start:at], '\n') + 1
		if rest := strings.IndexByte(text[at+len(query):end], '\n'); rest >= 0 {
			end = at + len(query) + rest
		}
		fmt.Fprintf(&found, "%d: %s\n", start, text[start:end])
		offset = end
	}
}

// foldASCII lowers case without moving any offset.
func foldASCII(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

// boundary is the start of the character at offset, or the end of text.
func boundary(text string, offset int) int {
	if offset >= len(text) {
		return len(text)
	}
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
