package toolbox

import (
	"bytes"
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
	size, known := r.sizeOf(ref)
	if !known {
		return "", fmt.Errorf("no result is stored as %.40q; a ref lasts only for the turn that made it", ref)
	}
	if offset < 0 || offset > size {
		return "", fmt.Errorf("the offset must be from 0 to %d", size)
	}
	// The margins hold the rest of a character that an offset cuts.
	start, end := max(offset-utf8.UTFMax, 0), min(offset+r.inline+utf8.UTFMax, size)
	if query != "" {
		start, end = 0, size
	}
	content, err := r.section(ref, start, end)
	if err != nil {
		return "", err
	}
	text := string(content)
	from := boundary(text, offset-start)
	if query != "" {
		return matches(text, foldASCII(content), from, query, r.inline), nil
	}
	to := boundary(text, from+r.inline)
	if start+to == size {
		return text[from:] + "\n[End of the result.]", nil
	}
	return fmt.Sprintf("%s\n[Of %d bytes. The next offset is %d.]", text[from:to], size, start+to), nil
}

func (r *results) sizeOf(ref string) (size int, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.stored, func(each storedResult) bool { return each.ref == ref }); i >= 0 {
		return r.stored[i].size, true
	}
	return 0, false
}

func (r *results) section(ref string, start, end int) ([]byte, error) {
	file, err := os.Open(filepath.Join(r.dir, ref))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := make([]byte, end-start)
	_, err = file.ReadAt(content, int64(start))
	return content, err
}

// matches lists the lines that hold query, each after its offset. A long line is cut round the match.
func matches(text string, folded []byte, offset int, query string, limit int) string {
	wanted := foldASCII([]byte(query))
	var found strings.Builder
	for {
		at := bytes.Index(folded[offset:], wanted)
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

// foldASCII lowers case in place, which moves no offset.
func foldASCII(text []byte) []byte {
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			text[i] += 'a' - 'A'
		}
	}
	return text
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
