package classifier

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/route"
)

func FuzzPick(f *testing.F) {
	options := []route.Pair{{Adapter: "a", Model: "1"}, {Adapter: "b"}}
	f.Add("<think>1</think> **2.** b")
	f.Fuzz(func(t *testing.T, answer string) {
		if picked, err := pick(answer, options); err == nil {
			require.Contains(t, options, picked)
		}
	})
}
