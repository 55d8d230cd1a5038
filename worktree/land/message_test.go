package land_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/worktree/land"
)

var summaries = []struct{ summary, plain, conventional string }{
	{"I've added a --json flag and updated the tests.", "Add a --json flag and update the tests", "feat: add a --json flag and update the tests"},
	{"Done! Fixed the off-by-one in `Sum`. It skipped the last item.", "Fix the off-by-one in `Sum`", "fix: the off-by-one in `Sum`"},
	{"## Summary\r\n\r\n- **Renamed** parseURL, e.g. in main.go\r\n---\r\n", "Rename parseURL, e.g. in main.go", "refactor: rename parseURL, e.g. in main.go"},
	{"README now explains setup", "README now explains setup", "docs: `README` now explains setup"},
	{"Fix(parser)!: Handle empty input.", "Handle empty input", "fix(parser)!: handle empty input"},
	{"已修复登录页面的崩溃问题。原因是空指针。", "修复登录页面的崩溃问题", "fix: 修复登录页面的崩溃问题"},
	{"API新增了分页参数", "API新增了分页参数", "feat: `API`新增了分页参数"},
	{"Added retries to the uploader, so that a flaky connection no longer loses the whole batch of files.", "Add retries to the uploader", "feat: add retries to the uploader"},
	{"\ufeff \x1b[31m\x00\n", "Update files", "chore: update files"},
}

func TestSubjectsFollowTheRepositorysStyle(t *testing.T) {
	plain, conventional, lower := start(t, nil), start(t, nil), start(t, nil)
	conventional.Commit("fix(ui): a thing")
	lower.Commit("tidy up")
	lower.Commit("wip")
	subject := func(f *fixture, summary string) string {
		message, err := land.Message(t.Context(), f.repo(), summary)
		require.NoError(t, err)
		return strings.Split(message, "\n")[0]
	}
	for _, c := range summaries {
		require.Equal(t, c.plain, subject(plain, c.summary))
		require.Equal(t, c.conventional, subject(conventional, c.summary))
	}
	require.Equal(t, "add a flag", subject(lower, "Added a flag."))
}

func TestTheRestOfTheSummaryAndTrailersFollow(t *testing.T) {
	f := start(t, nil)
	change := f.write(map[string]string{"a": "a"})
	change.Message, change.Summary = "", "Fixed the sum. It skipped an item.\n\n- one\n- two"
	change.Trailers = [][2]string{{"Run", "a1\nForged: yes"}, {"Cost", ""}, {"Turns", "3"}}
	f.land(change)
	require.Equal(t, "Fix the sum\n\nIt skipped an item.\n\n- one\n- two\n\nRun: a1 Forged: yes\nTurns: 3\n", f.Git("log", "-1", "--format=%B"))
}

func TestRealCommitlintAcceptsEveryMessage(t *testing.T) {
	f := start(t, map[string]string{".commitlintrc.json": `{"extends": ["@commitlint/config-conventional"]}`})
	f.Symlink(filepath.Join(rig.Pinned(t, "hooks"), "node_modules"), "node_modules")
	first := f.Git("rev-parse", "HEAD")
	texts := []string{strings.Repeat("很长的说明没有标点", 60), strings.Repeat("x", 1<<20), strings.Repeat("😀", 300), "ALL CAPS HERE.", "Écrit le fichier.",
		"Title Case Words...", "Add a link\nhttps://example.com/" + strings.Repeat("path/", 40), "feat:", "a", strings.Repeat(". ", 200)}
	for _, c := range summaries {
		texts = append(texts, c.summary)
	}
	for _, text := range texts {
		message, err := land.Message(t.Context(), f.repo(), text)
		require.NoError(t, err)
		f.Commit(message)
	}
	change := f.write(map[string]string{"a": "a"})
	change.Message, change.Trailers = "", [][2]string{{"Troika-Model", strings.Repeat("m", 200)}}
	f.land(change)
	lint := exec.Command("commitlint", "--from", first, "--strict")
	lint.Dir, lint.Env = f.Path, f.Env
	out, err := lint.CombinedOutput()
	require.NoError(t, err, string(out))
}
