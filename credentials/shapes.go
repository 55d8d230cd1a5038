package credentials

import (
	"iter"
	"strings"
)

// shape is a family of tokens: what they start with, and how long the rest is at least.
type shape struct {
	// anchor is searched for, and one of the follows comes after it. A plain search
	// for each is many times faster than one regular expression.
	anchor   string
	follows  []string
	shortest int
	// extra are the token's characters besides letters and digits.
	extra string
}

var shapes = []shape{
	{"sk-", nil, 20, "_-"},
	{"sk_", []string{"live_", "test_"}, 20, ""},
	{"gh", []string{"p_", "o_", "u_", "s_", "r_"}, 30, ""},
	{"github_pat_", nil, 30, "_"},
	{"glpat-", nil, 20, "_-"},
	{"xox", []string{"a-", "b-", "p-", "r-", "s-"}, 20, "-"},
	{"AKI", []string{"A", "D"}, 16, ""},
	{"AIza", nil, 35, "_-"},
	{"LTAI", nil, 12, ""},
	{"ya29.", nil, 30, "._-"},
	{"npm_", nil, 36, ""},
	{"pypi-", nil, 50, "_-"},
	{"hf_", nil, 30, ""},
	{"xai-", nil, 40, ""},
	{"gsk_", nil, 40, ""},
	{"eyJ", nil, 60, "._-"},
}

// tokenSpans finds what looks like a secret whoever owns it.
func tokenSpans(text string) []span {
	var spans []span
	for _, shape := range shapes {
		spans = shape.appendSpans(spans, text)
	}
	for _, scheme := range []string{"Bearer ", "bearer ", "uthorization: Basic "} {
		for at := range occurrences(text, scheme) {
			start := at + len(scheme)
			if end := runEnd(text, start, "._-+/=~"); end-start >= 16 && looksRandom(text[start:end]) {
				spans = append(spans, span{start, end})
			}
		}
	}
	return appendPrivateKeys(appendURLPasswords(spans, text), text)
}

func (s shape) appendSpans(spans []span, text string) []span {
	scanned := 0
	for at := range occurrences(text, s.anchor) {
		if at < scanned || !startsWord(text, at) {
			continue
		}
		body, ok := s.bodyStart(text, at+len(s.anchor))
		if !ok {
			continue
		}
		scanned = runEnd(text, body, s.extra)
		if scanned-body >= s.shortest && looksRandom(text[body:scanned]) {
			spans = append(spans, span{at, scanned})
		}
	}
	return spans
}

func (s shape) bodyStart(text string, at int) (int, bool) {
	for _, follow := range s.follows {
		if strings.HasPrefix(text[at:], follow) {
			return at + len(follow), true
		}
	}
	return at, s.follows == nil
}

// appendURLPasswords finds the password in scheme://user:password@host.
func appendURLPasswords(spans []span, text string) []span {
	for at := range occurrences(text, "://") {
		colon := runEnd(text, at+len("://"), "._-%+")
		if !strings.HasPrefix(text[colon:], ":") {
			continue
		}
		if end := runEnd(text, colon+1, "._-%+~!*=^&#"); end > colon+1 && strings.HasPrefix(text[end:], "@") {
			spans = append(spans, span{colon + 1, end})
		}
	}
	return spans
}

// appendPrivateKeys finds the body of a PEM key, also one that is cut short or inside JSON.
func appendPrivateKeys(spans []span, text string) []span {
	const header, shortest = "PRIVATE KEY-----", 40
	for at := range occurrences(text, header) {
		start := at + len(header)
		if !strings.Contains(text[max(0, at-len("BEGIN ENCRYPTED ")):at], "BEGIN ") {
			continue
		}
		if end := runEnd(text, start, "+/=\\\r\n\t "); end-start >= shortest {
			spans = append(spans, span{start, end})
		}
	}
	return spans
}

func occurrences(text, needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			offset := strings.Index(text[from:], needle)
			if offset < 0 || !yield(from+offset) {
				return
			}
			from += offset + len(needle)
		}
	}
}

// startsWord also holds after an escape such as the \n of JSON.
func startsWord(text string, at int) bool {
	return at == 0 || !isAlphanumeric(text[at-1]) || at > 1 && text[at-2] == '\\'
}

func runEnd(text string, at int, extra string) int {
	for at < len(text) && (isAlphanumeric(text[at]) || strings.IndexByte(extra, text[at]) >= 0) {
		at++
	}
	return at
}

// looksRandom tells a token from a long name such as sk-folding-cube-animation.
func looksRandom(body string) bool {
	return strings.ContainsFunc(body, func(r rune) bool { return '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' })
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
