package credentials

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// Masked stands in the place of a secret.
	Masked = "[redacted]"
	// shortestSecret keeps a stand-in key, such as "x" or "ollama", from masking ordinary words.
	shortestSecret = 7
	// ellipsis marks where a text was cut, which may be in the middle of a secret.
	ellipsis = "…"
)

// Masker finds secrets in text. It is safe for concurrent use, and its zero value works.
type Masker struct {
	mutex sync.RWMutex
	forms []string
}

// span is a range of bytes to mask.
type span struct{ start, end int }

// Add makes a secret known, also as it looks in JSON, in a URL and in base64.
func (m *Masker) Add(secret string) {
	secret = strings.TrimSpace(secret)
	if len(secret) < shortestSecret {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, form := range formsOf(secret) {
		if !slices.Contains(m.forms, form) {
			m.forms = append(m.forms, form)
		}
	}
}

// Empty reports whether no secret is known.
func (m *Masker) Empty() bool { return len(m.known()) == 0 }

func formsOf(secret string) []string {
	const shortestLine = 32
	forms := []string{secret, url.QueryEscape(secret)}
	// Go's JSON escapes & and <, and most other programs' does not.
	marshalled, _ := json.Marshal(secret)
	for _, quoted := range []string{string(marshalled), strconv.Quote(secret)} {
		forms = append(forms, quoted[1:len(quoted)-1])
	}
	// The last base64 digits depend on what follows, such as echo's newline.
	if whole := len(secret) / 3 * 3; whole > shortestSecret {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(secret[:whole])))
	}
	// A diff or a log puts something before each line of a long key.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine && !strings.Contains(line, " ") {
			forms = append(forms, line)
		}
	}
	return forms
}

func (m *Masker) known() []string {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return m.forms
}

// Mask replaces known secrets and common token shapes.
func (m *Masker) Mask(text string) string { return m.mask(text, tokenSpans(text)) }

// MaskKnown replaces known secrets alone, in data that must otherwise stay exact.
func (m *Masker) MaskKnown(text string) string { return m.mask(text, nil) }

func (m *Masker) mask(text string, spans []span) string {
	for _, form := range m.known() {
		for at := range occurrences(text, form) {
			spans = append(spans, span{at, at + len(form)})
		}
	}
	for cut := range occurrences(text, ellipsis) {
		spans = append(spans, m.halves(text, cut)...)
	}
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	masked.Grow(len(text))
	done := 0
	for _, found := range spans {
		if found.start >= done {
			masked.WriteString(text[done:found.start])
			masked.WriteString(Masked)
		}
		done = max(done, found.end)
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// halves finds what is left of a known secret on either side of the ellipsis at cut.
func (m *Masker) halves(text string, cut int) (spans []span) {
	before, after := text[:cut], text[cut+len(ellipsis):]
	for _, form := range m.known() {
		if !strings.Contains(form, before[max(0, cut-shortestSecret):]) && !strings.Contains(form, after[:min(len(after), shortestSecret)]) {
			continue
		}
		for size := min(len(form), max(len(before), len(after))); size >= shortestSecret; size-- {
			if strings.HasSuffix(before, form[:size]) {
				spans = append(spans, span{cut - size, cut})
			}
			if strings.HasPrefix(after, form[len(form)-size:]) {
				spans = append(spans, span{len(text) - len(after), len(text) - len(after) + size})
			}
		}
	}
	return spans
}

// Holds reports whether r holds a known secret. Token shapes do not count.
func (m *Masker) Holds(r io.Reader) (bool, error) {
	const chunk = 256 << 10
	var forms [][]byte
	overlap := 0
	for _, form := range m.known() {
		forms, overlap = append(forms, []byte(form)), max(overlap, len(form))
	}
	if len(forms) == 0 {
		return false, nil
	}
	buffer := make([]byte, overlap+chunk)
	for kept := 0; ; kept = copy(buffer, buffer[chunk:]) {
		filled, err := fill(r, buffer, kept)
		if slices.ContainsFunc(forms, func(form []byte) bool { return bytes.Contains(buffer[:filled], form) }) {
			return true, nil
		}
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
}

// fill differs from io.ReadFull in that a stream cut short stays an error.
func fill(r io.Reader, buffer []byte, filled int) (int, error) {
	for filled < len(buffer) {
		n, err := r.Read(buffer[filled:])
		if filled += n; err != nil {
			return filled, err
		}
	}
	return filled, nil
}
