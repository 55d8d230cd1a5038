package route

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The grades of complexity and autonomy.
const (
	low    = "low"
	medium = "medium"
	high   = "high"
)

const kindQuestion, kindOther = "question", "other"

// A task says what it wants near its start. The rest is mostly pasted logs and code.
const askBytes, shownPaths = 600, 20

// subject is a task's text and repository, each read no further than is needed.
type subject struct {
	Request
	print        Fingerprint
	ask          func() phrase
	folded       func() string
	files        func() []string
	mentioned    func() []string
	dotted       func() []string
	touched      func() []string
	dependencies func() []string
}

func newSubject(request Request) *subject {
	s := &subject{Request: request}
	// macOS hands out accents, kana and Hangul in parts.
	s.Text = norm.NFC.String(fromRoot(s.Text, s.Root))
	s.ask = sync.OnceValue(func() phrase { return newPhrase(head(strings.TrimSpace(s.Text), askBytes)).after(courtesyCues) })
	s.folded = sync.OnceValue(func() string { return fold(s.Text) })
	s.mentioned = sync.OnceValue(func() []string { return pathsIn(s.Text) })
	s.dotted = sync.OnceValue(func() []string { return dottedIn(head(s.Text, askBytes)) })
	s.touched = sync.OnceValue(s.findTouched)
	s.dependencies = sync.OnceValue(s.readDependencies)
	s.files = func() []string { return nil }
	if s.Files != nil {
		s.files = sync.OnceValue(func() []string { return composed(s.Files()) })
	}
	if s.Fingerprint != nil {
		s.print = *s.Fingerprint
	} else {
		s.print = s.fingerprint()
	}
	return s
}

func composed(names []string) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = norm.NFC.String(name)
	}
	return all
}

func (s *subject) fingerprint() Fingerprint {
	ask, tags, paths := s.ask(), newPhrase(strings.Join(s.Tags, " ")), s.mentioned()
	f := Fingerprint{
		Kind:         cmp.Or(kindOf(tags), s.kind(), kindOther),
		Modality:     "text",
		Languages:    []string{},
		Paths:        append([]string{}, paths[:min(len(paths), shownPaths)]...),
		FileEstimate: s.countFiles(),
	}
	if s.Images {
		f.Modality = "image"
	}
	for _, language := range languages {
		extensions := strings.Fields(language.extensions)
		if ask.has(language.words) || tags.has(cues(language.name)) || slices.ContainsFunc(f.Paths, func(name string) bool {
			return slices.Contains(extensions, strings.TrimPrefix(path.Ext(name), "."))
		}) {
			f.Languages = append(f.Languages, language.name)
		}
	}
	f.Complexity = s.complexity(f)
	if f.FileEstimate == 0 {
		f.FileEstimate = map[string]int{low: 1, medium: 3, high: 12}[f.Complexity]
	}
	switch {
	case ask.has(guidedCues):
		f.Autonomy = low
	case ask.has(aloneCues):
		f.Autonomy = high
	default:
		f.Autonomy = f.Complexity
	}
	return f
}

// languageCalled also takes an extension or a cue for a language's name, such as ts or golang.
func languageCalled(name string) string {
	name = strings.ToLower(name)
	for _, language := range languages {
		if slices.Contains(strings.Fields(language.extensions), name) || newPhrase(name).has(language.words) {
			return language.name
		}
	}
	return name
}

// kind takes one sentence that ends in a question mark for a question, unless it asks for something.
func (s *subject) kind() string {
	text := fold(head(s.Text, askBytes))
	sentence, asks := strings.CutSuffix(text, "?")
	if asks && !strings.ContainsAny(sentence, "?。") && !strings.Contains(sentence, ". ") && !newPhrase(text).has(courtesyCues) {
		return kindQuestion
	}
	return kindOf(s.ask())
}

func kindOf(text phrase) string {
	for rank := range len(kindCues[0].ranks) {
		kind, earliest := "", len(text)
		for _, entry := range kindCues {
			if at := text.first(entry.ranks[rank]); at >= 0 && at < earliest {
				kind, earliest = entry.kind, at
			}
		}
		if kind != "" {
			return kind
		}
	}
	return ""
}

// complexity guesses the size of the change: low is under about 50 lines.
func (s *subject) complexity(f Fingerprint) string {
	ask, opening := s.ask(), head(s.Text, 16<<10)
	// A Chinese character says about as much as three letters, and takes three bytes.
	length := len(strings.TrimSpace(opening))
	score := 0
	for _, sign := range []struct {
		holds  bool
		points int
	}{
		{ask.has(smallCues), -2},
		{length < 160 && slices.Contains([]string{"fix", "docs", "chore", kindQuestion}, f.Kind), -1},
		{ask.has(hardCues), 1},
		{ask.has(largeCues) && f.Kind != kindQuestion, 3},
		{ask.has(aloneCues), 1},
		{length > 1200, 1},
		{listItems(opening) >= 5, 2},
		{f.FileEstimate > 5, 1},
		{f.FileEstimate > 30, 2},
	} {
		if sign.holds {
			score += sign.points
		}
	}
	switch {
	case score < 0:
		return low
	case score >= 3:
		return high
	}
	return medium
}

func listItems(text string) (count int) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		rest := strings.TrimLeft(line, "0123456789")
		mark, _ := utf8.DecodeRuneInString(rest)
		if strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") || rest != line && strings.ContainsRune(".)、）", mark) {
			count++
		}
	}
	return count
}

// countFiles is how many files the task says that it takes in, or 0 when it does not say.
func (s *subject) countFiles() int {
	ask, paths := s.ask(), s.mentioned()
	count := max(statedFiles(ask), len(paths))
	switch {
	case ask.has("hundreds of, 几百, 数百, 上百"):
		count = max(count, 300)
	case ask.has("thousands of, 几千, 数千, 上千"):
		count = max(count, 3000)
	case ask.has("dozens of, 几十, 数十"):
		count = max(count, 40)
	}
	switch {
	case ask.has(wholeCues):
		return max(count, len(s.files()))
	case ask.has(everyCues) || slices.ContainsFunc(paths, func(name string) bool { return strings.Contains(name, "*") || strings.HasSuffix(name, "/") }):
		return max(count, len(s.under(slices.Concat(paths, s.pointedTo()))))
	}
	return count
}

// statedFiles reads a count such as "200 source files" or "300 个文件".
func statedFiles(ask phrase) (count int) {
	words := strings.Fields(string(ask))
	for i, word := range words {
		if n, err := strconv.Atoi(word); err == nil && n < 1e7 {
			next := phrase(" " + head(strings.Join(words[i+1:min(i+3, len(words))], " "), 24) + " ")
			if next.has("files, documents, docs") || next.first("个, 份, 篇, 多") == 1 && next.has("文件, 文档") {
				count = max(count, n)
			}
		}
	}
	return count
}
