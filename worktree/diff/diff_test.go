//go:build unix

package diff_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree/diff"
	"troika/worktree/gittest"
)

type change struct {
	*gittest.Repo
	t        *testing.T
	from, to string
}

// newChange commits before, then whatever edit does, under a configuration that reshapes `git diff`.
func newChange(t *testing.T, before map[string]string, edit func(*gittest.Repo)) change {
	t.Parallel()
	repo := gittest.New(t, before)
	from := repo.Git("rev-parse", "HEAD^{tree}")
	edit(repo)
	repo.Commit("Change")
	repo.Write(".git/config", repo.Read(".git/config")+
		"[diff]\nnoprefix\nsuppressBlankEmpty\ncontext=0\nexternal=false\nrenames=false\nalgorithm=patience\nmnemonicPrefix\n[color]\nui=always\n")
	repo.Env = repo.Env.With("GIT_DIFF_OPTS=-u0", "GIT_EXTERNAL_DIFF=false")
	return change{repo, t, from, repo.Git("rev-parse", "HEAD^{tree}")}
}

func (c change) files() []diff.File {
	files, err := diff.Files(c.t.Context(), c.Dir(), c.from, c.to)
	require.NoError(c.t, err)
	return files
}

func (c change) contents() []diff.Content {
	contents, err := diff.Contents(c.t.Context(), c.Dir(), c.files())
	require.NoError(c.t, err)
	return contents
}

func numbered(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "line %d\r\n", i+1)
	}
	return text.String()
}

func everyKind(t *testing.T) change {
	before := map[string]string{"edit": "a\n\nb\n", "gone": "x\n", "old": numbered(10), "mode": "m", "link": "was a file\n"}
	return newChange(t, before, func(r *gittest.Repo) {
		r.WriteAll(map[string]string{"edit": "a\n\nc", "新\t名": numbered(11), "logo.png": "\x00\x01", "a_test.go": "t\n", "gbk": "\xc4\xe3\n"})
		r.WriteExecutable("mode", "m")
		for _, name := range []string{"gone", "old", "link"} {
			r.Remove(name)
		}
		r.Symlink("edit", "link")
	})
}

func TestFiles(t *testing.T) {
	c := everyKind(t)
	var lines []string
	for _, f := range c.files() {
		lines = append(lines, fmt.Sprint(f.Status, " ", f.OldPath, ">", f.Path, " ", f.Role, " ", f.OldMode, ">", f.NewMode, " +", f.Added, " -", f.Removed, " ", f.Binary))
	}
	require.Equal(t, []string{
		"added >a_test.go test >100644 +1 -0 false",
		"modified >edit source 100644>100644 +1 -1 false",
		"added >gbk source >100644 +1 -0 false",
		"deleted >gone source 100644> +0 -1 false",
		"modified >link source 100644>120000 +1 -1 false",
		"added >logo.png image >100644 +0 -0 true",
		"modified >mode source 100644>100755 +0 -0 false",
		"renamed old>新\t名 source 100644>100644 +1 -0 false",
	}, lines)
	require.Equal(t, diff.Stat{Files: 8, Added: 5, Removed: 3, Tests: true}, diff.Sum(c.files()))

	var shape []string
	for _, content := range c.contents() {
		shape = append(shape, fmt.Sprint(len(content.Hunks), "/", content.NewLines))
	}
	require.Equal(t, []string{"1/1", "1/3", "1/1", "1/0", "1/1", "0/0", "0/1", "1/11"}, shape)
}

func TestPatchAppliesExactly(t *testing.T) {
	c := everyKind(t)
	var patch bytes.Buffer
	require.NoError(t, diff.Patch(t.Context(), c.Dir(), c.from, c.to, &patch))
	require.Contains(t, patch.String(), "diff --git a/edit b/edit\n")
	c.Git("reset", "-q", "--hard", "HEAD~")
	require.NoError(t, c.Dir().Stream(t.Context(), &patch, nil, "apply", "--index"))
	require.Equal(t, c.to, c.Git("write-tree"))
}

func TestOverviewAgreesWithFilesAndPatch(t *testing.T) {
	for name, test := range map[string]struct {
		content string
		short   bool
	}{"text": {"a\r\n\xc4", true}, "binary": {"\x00", false}, "long": {numbered(30_000), false}} {
		t.Run(name, func(t *testing.T) {
			c := newChange(t, map[string]string{"old": numbered(10), "link": "x\n"}, func(r *gittest.Repo) {
				r.WriteAll(map[string]string{"新\t名": numbered(11), "added": test.content, "empty": ""})
				r.Remove("old")
				r.Remove("link")
				r.Symlink("added", "link")
			})
			var want bytes.Buffer
			if test.short {
				require.NoError(t, diff.Patch(t.Context(), c.Dir(), c.from, c.to, &want))
			}
			files, patch, err := diff.Overview(t.Context(), c.Dir(), c.from, c.to)
			require.NoError(t, err)
			require.Equal(t, c.files(), files)
			require.Equal(t, want.Bytes(), patch)
		})
	}
}

func TestWordMarks(t *testing.T) {
	c := newChange(t, map[string]string{"a": "keep\n😀 total := price * count\n你好世界\nnothing alike\n"}, func(r *gittest.Repo) {
		r.Write("a", "keep\n😀 total := prices * count\n你好中国\nxyz")
	})
	require.Equal(t, []diff.Hunk{{OldStart: 1, NewStart: 1, Lines: []diff.Line{
		{Op: " ", Text: "keep"},
		{Op: "-", Text: "😀 total := price * count", Marks: [][2]int{{12, 17}}},
		{Op: "-", Text: "你好世界", Marks: [][2]int{{2, 4}}},
		{Op: "-", Text: "nothing alike"},
		{Op: "+", Text: "😀 total := prices * count", Marks: [][2]int{{12, 18}}},
		{Op: "+", Text: "你好中国", Marks: [][2]int{{2, 4}}},
		{Op: "+", Text: "xyz", NoNewline: true},
	}}}, c.contents()[0].Hunks)
}

func TestLimits(t *testing.T) {
	c := newChange(t, nil, func(r *gittest.Repo) {
		r.WriteAll(map[string]string{"long": strings.Repeat("x", 5<<20), "many": strings.Repeat("\n", 20_001), "small": "12345"})
	})
	contents, files := c.contents(), c.files()
	require.Equal(t, []bool{true, true, false}, []bool{contents[0].TooLarge, contents[1].TooLarge, contents[2].TooLarge})
	_, err := diff.Blob(t.Context(), c.Dir(), files[0].NewBlob, 5)
	require.ErrorIs(t, err, diff.ErrTooLarge)
	content, err := diff.Blob(t.Context(), c.Dir(), files[2].NewBlob, 5)
	require.NoError(t, err)
	require.Equal(t, "12345", string(content))
	_, err = diff.Blob(t.Context(), c.Dir(), "HEAD:small", 5)
	require.ErrorContains(t, err, "not a git object id")
}

func TestSelect(t *testing.T) {
	text := numbered(30) + "end"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	c := newChange(t, map[string]string{"text": text, "old": "to be renamed\n", "dir/gone": "x"}, func(r *gittest.Repo) {
		r.WriteAll(map[string]string{"text": "top\n" + swap("line 15\r\n", "", "end", "END\n"), "dir/new": "n", "dir2": "d"})
		r.Git("mv", "old", "new")
		r.Remove("dir/gone")
	})
	pick := func(picks ...diff.Pick) (map[string]string, error) {
		tree, err := diff.Select(t.Context(), c.Dir(), c.from, c.to, picks)
		if err != nil {
			return nil, err
		}
		c.Git("read-tree", "--reset", "-u", tree)
		return c.Files(), nil
	}

	files, err := pick(diff.Pick{Path: "./dir/"}, diff.Pick{Path: "old"}, diff.Pick{Path: "text", Hunks: []int{2, 0}})
	require.NoError(t, err)
	require.Equal(t, map[string]string{"text": "top\n" + swap("end", "END\n"), "new": "to be renamed\n", "dir/new": "n"}, files)

	files, err = pick(diff.Pick{Path: "text", Hunks: []int{1}})
	require.NoError(t, err)
	require.Equal(t, map[string]string{"text": swap("line 15\r\n", ""), "old": "to be renamed\n", "dir/gone": "x"}, files)

	_, err = pick(diff.Pick{Path: "di"})
	require.ErrorContains(t, err, `changed no file at "di"`)
	_, err = pick(diff.Pick{Path: "text", Hunks: []int{3}})
	require.ErrorContains(t, err, "has 3 hunks")
}

func TestSelectWhereAFileAndAFolderSwap(t *testing.T) {
	c := newChange(t, map[string]string{"a": "was a file", "b/in": "was in a folder"}, func(r *gittest.Repo) {
		r.Git("rm", "-q", "a", "b/in")
		r.WriteAll(map[string]string{"a/in": "1", "b": "2"})
	})
	for picked, refusal := range map[string]string{"a/in": "a/in takes the place of a:", "b": "b takes the place of b/in:"} {
		_, err := diff.Select(t.Context(), c.Dir(), c.from, c.to, []diff.Pick{{Path: picked, File: true}})
		require.ErrorContains(t, err, refusal)
	}
	tree, err := diff.Select(t.Context(), c.Dir(), c.from, c.to, []diff.Pick{{Path: "a", File: true}, {Path: "b"}})
	require.NoError(t, err)
	require.Equal(t, "b", strings.TrimSpace(c.Git("ls-tree", "-r", "--name-only", tree)))
}

func TestRoleOf(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]diff.Role{
		"src/latest.go": diff.Source, "contest/a.py": diff.Source, "a/tests/b.py": diff.Test, "a.spec.ts": diff.Test, "FooTest.java": diff.Test,
		".github/workflows/ci.yml": diff.CI, "web/pnpm-lock.yaml": diff.Lock, "uv.lock": diff.Lock, "a.JPG": diff.Image,
	} {
		require.Equal(t, want, diff.RoleOf(path), path)
	}
}

func TestAWrittenPatchReadsAsItsRepositoryDoes(t *testing.T) {
	c := everyKind(t)
	var patch bytes.Buffer
	require.NoError(t, diff.Patch(t.Context(), c.Dir(), c.from, c.to, &patch))

	written, err := diff.ReadWritten(&patch)

	require.NoError(t, err)
	files, contents := c.files(), c.contents()
	for i, file := range files {
		if file.OldBlob == file.NewBlob {
			files[i].OldBlob, files[i].NewBlob = "", "" // a patch names only blobs that differ
		}
		contents[i].NewLines = 0
	}
	require.Equal(t, files, written.Files)
	for i, content := range written.Contents(files) {
		if files[i].Path == "link" {
			require.Len(t, content.Hunks, 2, "a patch removes the file, then adds the link")
		} else {
			require.Equal(t, contents[i], content)
		}
	}
}
