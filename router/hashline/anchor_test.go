package hashline

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func anchor(content string, line int) string {
	anchor, _, _ := strings.Cut(split(Tag(content))[line-1], "|")
	return anchor
}

func TestEdit(t *testing.T) {
	const read = "\uFEFFone\r\n二\r\nthree\r\nfour"
	require.Regexp(t, `^1#[0-9a-f]{6}\|one\n2#[0-9a-f]{6}\|二\n`, Tag(read))
	edited, err := Edit(strings.Replace(read, "one", "zero\r\none", 1), []Change{
		{Op: InsertAfter, Text: "five"},
		{From: anchor(read, 2), To: anchor(read, 3), Text: "2\n3\n"},
		{Op: InsertBefore, From: anchor(read, 2), Text: "1.5"},
		{From: anchor(read, 1)},
	})
	require.NoError(t, err)
	require.Equal(t, "\uFEFFzero\r\n1.5\r\n2\r\n3\r\nfour\r\nfive", edited)
}

func TestATwinInTheSamePlaceIsNotTaken(t *testing.T) {
	const read = "a {\n}\nb {\n}\n"
	edited, err := Edit("z {\n}\n"+read, []Change{{From: anchor(read, 2), Text: "};"}})
	require.NoError(t, err)
	require.Equal(t, "z {\n}\na {\n};\nb {\n}\n", edited)
}

func TestEditRefuses(t *testing.T) {
	const read = "a\nb\nc\n"
	a, b, c := anchor(read, 1), anchor(read, 2), anchor(read, 3)
	for _, tc := range []struct {
		now     string
		changes []Change
		want    string
	}{
		{"a\nb \nc\n", []Change{{From: b}}, ErrStale.Error()},
		{"b\nx\nb\n", []Change{{From: b}}, ErrAmbiguous.Error()},
		{"a\nb\nnew\nc\n", []Change{{From: a, To: c}}, ErrStale.Error()},
		{read, []Change{{From: a, To: c}, {From: b}}, "overlap"},
		{read, []Change{{From: c, To: a}}, "swap"},
		{read, []Change{{From: "2"}}, "not an anchor"},
		{read, []Change{{Op: "move", From: a}}, "not known"},
	} {
		_, err := Edit(tc.now, tc.changes)
		require.ErrorContains(t, err, tc.want)
	}
}

func FuzzEdit(f *testing.F) {
	f.Add("a\n}\n}\n", "2#000000")
	f.Add("\r\n\r", "0")
	f.Fuzz(func(t *testing.T, content, from string) {
		_, _ = Edit(content, []Change{{From: from, To: from}})
		if Tag(content) != "" {
			edited, err := Edit(content, []Change{{Op: InsertBefore, From: anchor(content, 1)}})
			require.NoError(t, err)
			require.Equal(t, content, edited)
		}
	})
}
