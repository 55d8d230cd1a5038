package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/config"
)

func TestCheckNamesTheLeaf(t *testing.T) {
	for leaves, says := range map[string]string{
		`[]`: "no leaves",
		`[{id: a, prompt: x}, {id: a, prompt: y}]`: `two leaves have the id "a"`,
		`[{id: a}]`:                         `leaf "a" has no prompt`,
		`[{id: a, prompt: x, needs: [b]}]`:  `leaf "a" needs "b", which is unknown`,
		`[{id: a, prompt: x, needs: [a]}]`:  `cycle (a needs a)`,
		`[{id: a, prompt: x, best_of: 99}]`: `leaf "a" has best_of 99`,
		`[{id: r, prompt: x, needs: a}, {id: a, prompt: x, needs: b}, {id: b, prompt: x, needs: a}]`: `cycle (a needs b needs a)`,
	} {
		plan, err := Decode("plan.yaml", "leaves: "+leaves)
		require.NoError(t, err)
		require.ErrorContains(t, plan.Check(), says)
	}
}

func TestTheLongestChainIsTakenAndOneMoreIsNot(t *testing.T) {
	var text strings.Builder
	text.WriteString("leaves:\n- {id: 0, prompt: x}\n")
	for i := 1; i < MaxLeaves; i++ {
		fmt.Fprintf(&text, "- {id: %d, prompt: x, needs: [%d]}\n", i, i-1)
	}
	plan, err := Decode("plan.yaml", text.String())
	require.NoError(t, err)
	require.NoError(t, plan.Check())
	plan.Leaves = append(plan.Leaves, Leaf{ID: "extra", Prompt: "x"})
	require.ErrorContains(t, plan.Check(), `leaf "extra" is past the limit`)
}

func TestFencedTakesTheLastBlock(t *testing.T) {
	require.Equal(t, "b: |\n  ```\n  x\n  ```\n", Fenced("One:\n```\na\n```\nTwo:\n```yaml\nb: |\n  ```\n  x\n  ```\n```\nDone."))
	require.Equal(t, "a: 1", Fenced("a: 1"))
}

func TestScoresWeighQualityCostAndTime(t *testing.T) {
	weights := config.Weights{Quality: 0.7, Cost: 0.2, Time: 0.1}
	scores := Scores([]Entry{{1, new(2.0), 10}, {0.5, new(1.0), 20}}, weights)
	require.InDeltaSlice(t, []float64{0.7 + 0.1 + 0.1, 0.35 + 0.2 + 0.05}, scores, 1e-9)

	unknown := Scores([]Entry{{1, nil, 10}, {1, new(5.0), 10}}, weights)
	require.Equal(t, unknown[0], unknown[1], "an unknown cost is not a free one")
}
