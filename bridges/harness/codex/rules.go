package codex

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"troika/router/approval"
)

// savedRules are the commands that the user told Codex always to allow. Codex would
// run them without a word, past the deny rules, so their files are withheld from it
// and they are applied here. A file that says anything else is a program, and stays Codex's.
type savedRules struct {
	files []string
	allow []string
}

func readSavedRules(home string) (saved savedRules) {
	entries, _ := os.ReadDir(filepath.Join(home, "rules")) // most users have none
	for _, entry := range entries {
		file := filepath.Join(home, "rules", entry.Name())
		if filepath.Ext(file) != ".rules" || !entry.Type().IsRegular() {
			continue
		}
		content, err := os.ReadFile(file)
		if allow, ok := parseSavedRules(string(content)); ok && err == nil {
			saved.files, saved.allow = append(saved.files, file), append(saved.allow, allow...)
		}
	}
	return saved
}

// parseSavedRules reads lines as Codex writes them, and gives Troika's patterns. ok is false if there is any other.
func parseSavedRules(content string) (allow []string, ok bool) {
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		list, begins := strings.CutPrefix(line, "prefix_rule(pattern=")
		list, ends := strings.CutSuffix(list, `, decision="allow")`)
		var words []string
		if !begins || !ends || json.Unmarshal([]byte(list), &words) != nil || len(words) == 0 {
			return nil, false
		}
		for i, word := range words {
			quoted, err := syntax.Quote(word, syntax.LangBash)
			if err != nil {
				return nil, false
			}
			words[i] = quoted
		}
		allow = append(allow, strings.Join(words, " ")+" *")
	}
	return allow, true
}

// cover reports whether Codex, with its rules, would not have asked.
func (r savedRules) cover(tree string, request approval.Request) bool {
	if request.Kind != approval.Command || len(r.allow) == 0 {
		return false
	}
	verdict, _ := approval.Policy{Rules: approval.Rules{Allow: r.allow}, Tree: tree}.Decide(request)
	return verdict == approval.Allow
}
