package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAProposalChangesNothingUntilItIsAccepted(t *testing.T) {
	book := In(t.TempDir())
	require.NoError(t, book.Save("build", "Use make."))
	require.NoError(t, book.Propose("Build", "Use\u200b just.\U000E0041\x1b", "a harness"))
	require.ErrorContains(t, book.Propose("build", "Something else.", "a harness"), "already")
	note, err := book.Note("build")
	require.NoError(t, err)
	require.Equal(t, "Use make.", note.Text)

	require.NoError(t, book.Accept("build", ""))
	note, err = book.Note("build")
	require.NoError(t, err)
	require.Equal(t, "Use just.", note.Text, "what cannot be seen is dropped")
	require.ErrorIs(t, book.Reject("build"), ErrNotFound)
}

func TestNothingIsWrittenElsewhereOrPastALimit(t *testing.T) {
	data := t.TempDir()
	book := In(data)
	for _, name := range []string{"", " ", "..", "../x", "/x", `a\b`, "a.md", "-f", "a\u200bb", "\u3164", strings.Repeat("n", 49)} {
		require.ErrorContains(t, book.Propose(name, "text", ""), "cannot name a note", name)
		require.Error(t, book.Save(name, "text"), name)
		require.Error(t, book.Delete(name), name)
	}
	require.ErrorContains(t, book.Save("a", "\u200b\n"), "empty")
	require.ErrorContains(t, book.Save("a", strings.Repeat("x", LargestNote+1)), "limit")
	require.NoDirExists(t, string(book))

	for i := range MostProposals {
		require.NoError(t, book.Propose(fmt.Sprint(i), "text", ""))
	}
	require.ErrorContains(t, book.Propose("more", "text", ""), "propose no more")
}

func TestAFileThatIsNoNoteIsNamed(t *testing.T) {
	for want, file := range map[string][2]string{
		"bad.md: the file is not UTF-8": {"bad.md", "\xd6\xd0"},
		"the limit is 4096":             {"long.md", strings.Repeat("x", LargestNote+1)},
		"at most 4096 bytes":            {"huge.md", strings.Repeat("x", 1<<20)},
		"rename it to my-steps.md":      {"My Steps.md", "text"},
	} {
		book := In(t.TempDir())
		require.NoError(t, book.Save("good", "Use make."))
		for _, name := range []string{file[0], ".#good.md", "good.md~"} {
			require.NoError(t, os.WriteFile(filepath.Join(book.Folder(), name), []byte(file[1]), 0o600))
		}
		index, err := book.Index()
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "good.md")
		require.Contains(t, index, "Use make.")
	}
}

func TestTheIndexIsCapped(t *testing.T) {
	book := In(t.TempDir())
	index, err := book.Index()
	require.NoError(t, err)
	require.Empty(t, index)

	require.NoError(t, os.MkdirAll(book.Folder(), 0o700))
	for i := range 100 {
		note := "\uFEFF# " + strings.Repeat("摘要", 20) + "\r\nThe body.\r\n"
		require.NoError(t, os.WriteFile(filepath.Join(book.Folder(), fmt.Sprintf("n%02d.md", i)), []byte(note), 0o600))
	}
	index, err = book.Index()
	require.NoError(t, err)
	require.LessOrEqual(t, len(index), LargestIndex)
	require.Contains(t, index, book.Folder())
	require.Contains(t, index, "\n- n00: 摘要")
	require.NotContains(t, index, "The body")
	require.Regexp(t, `- and \d\d more$`, index)
}
