package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWrapBreaksOnlyAtSpacesAndCountsColumns(t *testing.T) {
	for text, want := range map[string]string{
		"one two three four":        "one two\nthree four",
		"你好 世界 再见":                  "你好 世界\n再见",
		"see /a/very/long/path now": "see\n/a/very/long/path\nnow",
		"a\n\n  b  c\n":             "a\n\n  b  c\n",
	} {
		require.Equal(t, want, wrap(text, 10))
	}
}
