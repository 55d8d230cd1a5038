package excerpt

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCutsFallBetweenCharacters(t *testing.T) {
	require.Equal(t, "登…", Clip("登录", 4))
	require.Equal(t, strings.Repeat("登", 119)+"…", Headline("\r\n## "+strings.Repeat("登", 500)+"\nmore"))

	end := Tail{Limit: 4}
	_, err := io.WriteString(&end, "登录")
	require.NoError(t, err)
	require.Equal(t, "…录", end.String())
}

func TestHeadStopsItsWriterAndGivesWholeLines(t *testing.T) {
	start := Head{Limit: 6}
	_, err := io.WriteString(&start, "one\ntw")
	require.NoError(t, err)
	require.False(t, start.Cut)
	_, err = io.WriteString(&start, "o\n")
	require.Error(t, err)
	require.True(t, start.Cut)
	require.Equal(t, "one\n", start.Lines())
}
