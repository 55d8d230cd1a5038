//go:build unix

package hashline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree/gittest"
)

func applyTo(t *testing.T, dir, patch string) error {
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	defer root.Close()
	return ApplyPatch(root, []byte(patch))
}

func TestEveryKindOfChangeMatchesGit(t *testing.T) {
	long := strings.Repeat("\x00binary data ", 400)
	r := gittest.New(t, map[string]string{
		"edit.txt": "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n-- x\nend", "gone/old.txt": "bye\n", "旧 名.txt": "a\nb\nc\nd\ne\n", "run.sh": "ls\n",
		"delta.bin": long, "gone.bin": "\x00\x01", "file-then-dir": "f\n", "dir/then-file": "d\n", "then-link": "l\n", "crlf.txt": "a\r\nb\r\n",
	})
	for _, name := range []string{"gone/old.txt", "旧 名.txt", "gone.bin", "file-then-dir", "dir/then-file", "dir", "then-link"} {
		r.Remove(name)
	}
	r.WriteAll(map[string]string{
		"edit.txt": "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n++ x\nend\n", "新/名.txt": "a\nb\nc\nd\nE\n", "empty": "", "delta.bin": long + "more",
		"new.bin": "\x00\xff", "file-then-dir/x": "x\n", "dir": "now a file\n", "crlf.txt": "a\r\nc\r\n",
	})
	r.WriteExecutable("run.sh", "ls\n")
	r.Symlink("edit.txt", "then-link")
	r.Commit("after")
	want, file := r.Git("rev-parse", "HEAD^{tree}"), filepath.Join(t.TempDir(), "patch")
	r.Git("diff", "--binary", "-M", "--output="+file, "HEAD~", "HEAD")
	r.Git("reset", "--hard", "HEAD~")
	patch, err := os.ReadFile(file)
	require.NoError(t, err)

	r.Write("delta.bin", long+"changed")
	require.ErrorContains(t, applyTo(t, r.Path, string(patch)), "not the binary file")
	r.Write("delta.bin", long)
	require.NoError(t, applyTo(t, r.Path, string(patch)))
	r.Git("add", "-A")
	require.Equal(t, want, r.Git("write-tree"))
	require.NoDirExists(t, r.Join("gone"))
}

const header = "--- a/f\n+++ b/f\n"

func TestWrongNumbersAreCorrected(t *testing.T) {
	r := gittest.New(t, map[string]string{"f": ""})
	const moved = header + "@@ -40,2 +40,2 @@\n c\n-d\n+D\n"
	for _, tc := range [][3]string{
		{"a\nb\nc\nd\n", moved, "a\nb\nc\nD\n"},
		{"c\r\nd\r\n", moved, "c\r\nD\r\n"},
		{"c\nd\n", "\uFEFF" + strings.ReplaceAll(moved, "\n", "\r\n"), "c\nD\n"},
		{"a\nb\nc\nd\n", moved + "@@ -9,3 +9,2 @@\n a\n-b\n c", "a\nc\nD\n"},
		{"x\nx\n", header + "@@ -2 +2 @@\n-x\n+y\n", "x\ny\n"},
	} {
		r.Write("f", tc[0])
		require.NoError(t, applyTo(t, r.Path, tc[1]))
		require.Equal(t, tc[2], r.Read("f"))
	}
}

func TestAFolderNamedBIsNoPrefix(t *testing.T) {
	r := gittest.New(t, map[string]string{"f": "x\n", "b/f": "x\n"})
	require.NoError(t, applyTo(t, r.Path, "--- b/f\t2027-01-01\n+++ b/f\n@@ -1 +1 @@\n-x\n+y\n"))
	require.Equal(t, []string{"x\n", "y\n"}, []string{r.Read("f"), r.Read("b/f")})
}

func TestARefusedPatchChangesNothing(t *testing.T) {
	r := gittest.New(t, map[string]string{"f": "x\na\nx\n", "first/good": "1\n", "z/kept": "k\n"})
	r.Symlink(".git", "link")
	r.Commit("link")
	create := func(name string) string { return "--- /dev/null\n+++ b/" + name + "\n@@ -0,0 +1 @@\n+new\n" }
	good := "--- a/first/good\n+++ /dev/null\n@@ -1 +0,0 @@\n-1\n" + create("a/b/new")
	for patch, want := range map[string]string{
		header + "@@ -9 +9 @@\n-x\n+y\n":                      ErrAmbiguous.Error(),
		header + "@@ -1 +1 @@\n-x\n+y\n@@ -9 +9 @@\n-a\n+b\n": ErrAmbiguous.Error(),
		header + "@@ -1 +1 @@\n-q\n+y\n":                      ErrStale.Error(),
		header + "@@ -1 +1 @@\n-x\n+y\n+lost\n":               "more lines than its header",
		header + "@@ -1,0 +2 @@\n+y\n":                        "no line to anchor",
		"--- a/f\n+++ /dev/null\n@@ -2 +0,0 @@\n-a\n":         "more than the patch deletes",
		create("f"):         "already exists",
		create("../escape"): "leaves the working tree",
		strings.Replace(create("/absolute"), "b/", "", 1): "leaves the working tree",
		create(".GIT/hooks/x"):                            "inside .git",
		create("link/new-hook"):                           "is a link",
		create("z"):                                       "exists",
	} {
		require.ErrorContains(t, applyTo(t, r.Path, good+patch), want, patch)
		require.Empty(t, r.Git("status", "--porcelain"), want)
		require.NoDirExists(t, r.Join("a"))
	}
	require.ErrorContains(t, applyTo(t, r.Path, "I fixed it.\n"), "names no file")
	require.ErrorContains(t, applyTo(t, r.Path, "diff --git z/new z/new\nnew file mode 100644\n"), "lack their a/ and b/")
}

func FuzzApplyPatch(f *testing.F) {
	f.Add(header + "@@ -2,2 +2,2 @@\n a\n-x\n+y\n\\ No newline at end of file\n")
	f.Add("diff --git a/f b/g/h\nold mode 100644\nnew mode 120000\nrename from f\nrename to g/h\n")
	f.Fuzz(func(t *testing.T, patch string) {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "f"), []byte("x\na\nx\n"), 0o644))
		if applyTo(t, dir, patch) != nil {
			entries, _ := os.ReadDir(dir)
			content, _ := os.ReadFile(filepath.Join(dir, "f"))
			require.Len(t, entries, 1)
			require.Equal(t, "x\na\nx\n", string(content))
		}
	})
}
