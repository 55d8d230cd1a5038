package ignore_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"troika/worktree/git"
	"troika/worktree/gittest"
	"troika/worktree/ignore"
)

func TestRulesAgreeWithGit(t *testing.T) {
	repo := gittest.Init(t)
	var paths []string
	for _, dir := range []string{"", "a/", "a/b/", "a/b/a/", "b/", "b/a/"} {
		for _, name := range []string{"ab", "a.c", "b1", "A", "中", "!a", "#a", "a b", "[a]", "-"} {
			paths = append(paths, dir+name)
		}
	}
	repo.Git("config", "core.ignorecase", "false")
	piece := rapid.SampledFrom([]string{
		"a", "b", "ab", ".c", "中", "/", "/", "*", "*", "/**/", "/**", "?", "[ab]", "[!a]", "[^b]", "[a-c]", "[]a]", "[a-]", "[[:digit:]]", "[[:upper:]b]",
		"[", `\[`, `\!`, `\#`, `\ `, " ", "#", "!",
	})
	// Versions of git disagree about two stars that follow plain text at the start of a pattern.
	disputed := regexp.MustCompile(`^[^*?[\\]*[^/*?[\\]\*\*`)
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "**/"}).Draw(t, "start") + strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "pieces"), "")
	}).Filter(func(line string) bool { return !disputed.MatchString(strings.TrimPrefix(line, "!")) })
	file := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(line, 0, 8).Draw(t, "lines"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending"))
	})
	repo.WriteAll(map[string]string{"a/b/a/x": "", "b/a/x": ""})
	rapid.Check(t, func(t *rapid.T) {
		files := map[string]string{".git/info/exclude": file.Draw(t, "exclude"), ".gitignore": "\ufeff" + file.Draw(t, "top"), "a/.gitignore": file.Draw(t, "inner")}
		repo.WriteAll(files)
		want, err := repo.Dir().Feed(t.Context(), strings.NewReader(strings.Join(paths, "\x00")), "check-ignore", "--no-index", "-z", "--stdin")
		require.True(t, err == nil || git.Exited(err, 1), err)

		got := []string{}
		for _, path := range paths {
			rules := ignore.New(func() string { return files[".git/info/exclude"] }, false)
			for end := range len(path) {
				if dir := path[:end]; end == 0 || path[end-1] == '/' {
					rules = rules.Enter(dir, func() string { return files[dir+".gitignore"] })
				}
			}
			if rules.Ignores(path) {
				got = append(got, path)
			}
		}
		require.Equal(t, strings.Split(want, "\x00"), append(got, ""))
	})
}

// This is what git's manual says. Older versions of git let these stars cross folders, and so ignore more.
func TestTwoStarsInsideANameAreOne(t *testing.T) {
	patterns := ignore.Parse("a**/b\nc**/**/", false)
	for name, want := range map[string]bool{"a/b": true, "ax/b": true, "ab": false, "a/x/b": false, "c/x/": true, "c/": false} {
		require.Equal(t, want, patterns.Match(name), name)
	}
}

func TestManyStarsEndQuickly(t *testing.T) {
	require.False(t, ignore.Parse(strings.Repeat("*a", 40)+"b", false).Match(strings.Repeat("a", 200)))
	require.False(t, ignore.Parse(strings.Repeat("**/", 40)+"b", false).Match(strings.Repeat("a/", 40)))
}

func TestLiteralAndFoldedCase(t *testing.T) {
	patterns := ignore.Parse(ignore.Literal("A [1]*.txt "), true)
	require.True(t, patterns.Match("a [1]*.TXT "))
	require.False(t, patterns.Match("a 1x.txt"))
}

func TestReaches(t *testing.T) {
	patterns := ignore.Parse(".env\nvendor/*/key\n**/conf/local.yaml\ndata/**/*.db\n", false)
	for folder, want := range map[string]bool{
		"vendor/": true, "vendor/a/": true, "vendor/a/b/": false, "node_modules/": false, "x/conf/": true, "data/a/b/": true,
	} {
		require.Equal(t, want, patterns.Reaches(folder), folder)
	}
}
