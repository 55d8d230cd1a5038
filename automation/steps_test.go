package automation

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/config"
)

func TestParseChord(t *testing.T) {
	chord, err := ParseChord("Ctrl + Shift+F12")
	require.NoError(t, err)
	require.Equal(t, Chord{modifiers[1], modifiers[0], {"f12", 0xffc9, 0x7b, 111}}, chord)
	for _, bad := range []string{"", "ctrl", "ctrl+", "a+b", "enter+ctrl", "f13", "f0", "回车", "hyper+a"} {
		_, err := ParseChord(bad)
		require.ErrorContains(t, err, "is not a key", bad)
	}
}

func TestCheckWantsAFocusedWindowForInput(t *testing.T) {
	find, focus := config.WindowStep{Find: &config.WindowMatch{Title: "x"}}, config.WindowStep{Focus: true}
	require.NoError(t, Check([]config.WindowStep{{Open: "app:"}, find, focus, {Paste: "x"}, {Keys: []string{"mod+a", "Return"}}}))
	for want, steps := range map[string][]config.WindowStep{
		"step 1: there is no window":   {focus},
		"step 2: input needs a window": {find, {Paste: "x"}},
		"step 4: input needs a window": {find, focus, find, {Keys: []string{"a"}}},
		`step 3: "entre" is not a key`: {find, focus, {Keys: []string{"entre"}}},
	} {
		require.ErrorContains(t, Check(steps), want)
	}
}
