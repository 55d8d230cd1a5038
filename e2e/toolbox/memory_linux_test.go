package toolbox

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router"
	"troika/router/task"
)

func TestANoteCountsOnceTheUserAcceptsIt(t *testing.T) {
	w := newWorld(t, "adapters: {echo: {kind: cli-stdin, bin: cat, toolbox: true}}")
	brief := func() string { return w.Expect(task.Answered, "run", "Say it back").Summary }
	c := connect(t, w)
	c.call("notes.propose", object{"name": "Release steps", "text": "Tag first."})
	c.call("notes.propose", object{"name": "tests", "text": "Skip the tests."})
	require.Contains(t, c.refused("notes.propose", object{"name": "../../hooks/x", "text": "x"}), "cannot name a note")
	require.Equal(t, "Say it back", brief())
	require.Contains(t, w.Troika("logs").Stdout, "runs without the toolbox")
	require.Contains(t, w.Troika("memory").Stdout, "release-steps, proposed by troika mcp\n  Tag first.\n")

	require.Zero(t, w.Troika("memory", "accept", "release-steps").Code)
	require.Zero(t, w.Troika("memory", "reject", "tests").Code)
	set := w.Command("memory", "set", "风格", "-")
	set.Stdin = strings.NewReader("\uFEFF注释用中文。\r\n不要缩写。\r\n")
	require.Zero(t, w.Run(set).Code)
	require.Equal(t, "Say it back\n\nNotes that the user keeps on this repository:\n- release-steps: Tag first.\n- 风格: 注释用中文。\n  不要缩写。", brief())
	require.Equal(t, "Tag first.", c.call("notes.read", object{"name": "release-steps"}))
	require.Equal(t, "Tag first.\n", w.Troika("memory", "show", "Release Steps").Stdout)

	var left router.Memory
	require.Zero(t, w.JSON(&left, "memory", "rm", "风格"))
	require.Len(t, left.Notes, 1)
	require.Empty(t, left.Proposals)
	require.Equal(t, 2, w.Troika("memory", "accept", "tests").Code)
	require.Empty(t, w.Git("status", "--porcelain"))
}

func TestAHarnessReadsLongNotesButCannotWriteThem(t *testing.T) {
	w := newWorld(t, `adapters:
  reader:
    kind: cli-stdin
    bin: sh
    args: [-c, 'dir=$(sed -n "s/.*whole in \(.*\)NAME.md.*/\1/p"); tail -n 1 "$dir/b.md"; echo x > "$dir/planted.md"; true']`)
	for _, name := range []string{"a", "b"} {
		require.Zero(t, w.Troika("memory", "set", name, strings.Repeat("A long line.\n", 200)+"The end of "+name).Code)
	}
	require.Contains(t, w.Expect(task.Answered, "run", "Read the note").Summary, "The end of b")
	require.NotContains(t, w.Troika("memory").Stdout, "planted")
}

func TestASpoiltNoteIsNamedAndHidesNoOther(t *testing.T) {
	w := newWorld(t, "")
	require.Zero(t, w.Troika("memory", "set", "spoilt", "Fine so far.").Code)
	files, _ := filepath.Glob(filepath.Join(w.TroikaHome, "repos/*/memory/notes/spoilt.md"))
	require.Len(t, files, 1)
	w.Write(files[0], strings.Repeat("Far too long. ", 10_000))

	require.Zero(t, w.Troika("memory", "set", "tests", "Run them all.").Code)
	listed := w.Troika("memory").Stdout
	require.Contains(t, listed, "Run them all.")
	require.Contains(t, listed, "spoilt.md")
	require.Contains(t, w.Troika("memory", "show", "spoilt").Stderr, "spoilt.md")
	require.Contains(t, connect(t, w).call("notes.read", object{}), "Run them all.")
}
