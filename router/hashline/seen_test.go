package hashline

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARangeIsReplacedOnlyAsItWasShown(t *testing.T) {
	const read = "\uFEFFa\r\nb\r\nc\r\nd\r\ne"
	replace := []Change{{From: anchor(read, 2), To: anchor(read, 5), Text: "x"}}
	var seen Seen
	shown, total := seen.Show(read, 0, 100, 25)
	require.Len(t, shown, 2)
	require.Equal(t, 5, total)
	_, err := seen.Edit(read, replace)
	require.ErrorContains(t, err, "never read")

	seen.Show(read, 2, 100, 1000)
	edited, err := seen.Edit(strings.Replace(read, "a", "top\r\na", 1), replace)
	require.NoError(t, err, "the range has only moved")
	require.Equal(t, "\uFEFFtop\r\na\r\nx", edited)

	changed := strings.Replace(read, "c", "C", 1)
	seen.Show(changed, 0, 2, 1000)
	_, err = seen.Edit(changed, replace)
	require.ErrorContains(t, err, "have changed", "a later look at other lines does not vouch for the middle")
}
