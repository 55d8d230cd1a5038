package land

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"troika/worktree"
)

const (
	// lineWidth is the customary width of a commit message, in columns.
	lineWidth = 72
	// lineLimit is the most that commitlint allows in any line.
	lineLimit = 100
	bodyLines = 40
)

var conventionalPrefix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^()]{1,30}\))?(!?)[:：]\s*`)
})

var trailerBlock = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n\n([\w-]+: .*\n)+$`) })

// style is how a repository writes its subjects.
type style struct{ conventional, lower bool }

// message is the commit's whole message.
func (c Change) message(ctx context.Context, repo *worktree.Repo) (message string, err error) {
	if strings.TrimSpace(c.Message) == "" {
		message, err = Message(ctx, repo, c.Summary)
	} else {
		message, err = tidyMessage(c.Message)
	}
	return addTrailers(message, c.Trailers), err
}

// Message writes a commit message from a harness's summary. The subject is its
// first sentence in the repository's own style; the rest is the body.
func Message(ctx context.Context, repo *worktree.Repo, summary string) (string, error) {
	s := newSession(repo)
	subjects, err := s.user.Output(ctx, "log", "--ignore-missing", "--max-count=30", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%s", "HEAD", "--")
	if err != nil {
		return "", err
	}
	house := styleOf(strings.Split(subjects, "\n"))
	for _, pattern := range []string{"commitlint.config.*", ".commitlintrc*"} {
		if found, _ := fs.Glob(os.DirFS(s.repo.Root), pattern); len(found) > 0 {
			house.conventional = true
		}
	}
	if manifest, _ := os.ReadFile(filepath.Join(repo.Root, "package.json")); bytes.Contains(manifest, []byte("@commitlint/config-conventional")) {
		house.conventional = true
	}
	return tidyMessage(house.message(summary))
}

func styleOf(subjects []string) style {
	var conventional, lower, counted int
	for _, subject := range subjects {
		// Git and hosting sites write these themselves, in their own style.
		if subject == "" || strings.HasPrefix(subject, "Revert \"") || strings.EqualFold(subject, "initial commit") {
			continue
		}
		counted++
		if conventionalPrefix().MatchString(subject) {
			conventional++
		} else if unicode.IsLower([]rune(subject)[0]) {
			lower++
		}
	}
	return style{conventional: conventional > 0 && 2*conventional >= counted, lower: 2*lower > counted}
}

func (s style) message(summary string) string {
	sentence, rest := firstSentence(plainLines(summary))
	subject, whole := s.subject(sentence)
	if !whole {
		rest = plainLines(summary)
	}
	var body []string
	for _, line := range rest {
		body = append(body, wrap(line)...)
	}
	if len(body) > bodyLines {
		body = append(body[:bodyLines], "…")
	}
	return subject + "\n\n" + strings.Join(body, "\n")
}

// addTrailers ends a message with trailers, in the same block as any that it has. One with no value is left out.
func addTrailers(message string, trailers [][2]string) string {
	var footer strings.Builder
	for _, trailer := range trailers {
		if value := strings.Join(strings.Fields(Printable(trailer[1])), " "); value != "" {
			line := []rune(trailer[0] + ": " + value)
			for len(utf16.Encode(line)) > lineLimit {
				line = line[:min(len(line)-1, lineLimit)]
			}
			footer.WriteString(string(line) + "\n")
		}
	}
	switch {
	case footer.Len() == 0:
		return message
	case trailerBlock().MatchString(message):
		return message + footer.String()
	}
	return message + "\n" + footer.String()
}

// subject also reports whether the whole sentence fitted.
func (s style) subject(sentence string) (subject string, whole bool) {
	var prefix string
	if found := conventionalPrefix().FindStringSubmatch(sentence); found != nil {
		prefix, sentence = strings.ToLower(found[1])+found[2]+found[3]+": ", sentence[len(found[0]):]
	}
	if sentence = imperative(trimStops(sentence)); sentence == "" {
		sentence = "update files"
	}
	if !s.conventional {
		prefix, sentence = "", recase(sentence, !s.lower)
	} else {
		if prefix == "" {
			prefix = commitType(sentence) + ": "
		}
		if prefix == "fix: " {
			sentence = strings.TrimPrefix(recase(sentence, false), "fix ")
		}
		if sentence = recase(sentence, false); unicode.IsUpper([]rune(sentence)[0]) {
			// commitlint wants no capital here, and a name must keep its own.
			end := strings.IndexFunc(sentence+" ", func(r rune) bool { return r == ' ' || wide(r) })
			sentence = "`" + sentence[:end] + "`" + sentence[end:]
		}
	}
	kept, rest := cut(sentence, lineWidth-len(prefix))
	if rest != "" {
		kept = endOfClause(kept)
	}
	return prefix + kept, rest == ""
}

// tidyMessage cleans up white space as `git commit --message` does.
func tidyMessage(message string) (string, error) {
	var tidy strings.Builder
	gap := false
	for line := range strings.Lines(strings.TrimPrefix(message, "\ufeff")) {
		if line = strings.TrimRight(line, " \t\r\n"); line == "" {
			gap = tidy.Len() > 0
			continue
		}
		if gap {
			tidy.WriteString("\n")
		}
		tidy.WriteString(line + "\n")
		gap = false
	}
	if tidy.Len() == 0 {
		return "", errors.New("the commit message is empty: say what the change does")
	}
	return tidy.String(), nil
}
