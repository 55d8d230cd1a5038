package stories

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

func TestAnEarlierAttemptGoesOnUnderItsOwnLimits(t *testing.T) {
	w := worldWith(t, "echo more >> new",
		shellAdapter("other", `touch other; mkdir .router-artifacts; echo '{"usd": 2}' > .router-artifacts/cost.json`)+
			"rules: [{if: {has_tag: capped}, then: {adapter: mine, budget_usd: 1}}]")
	sent, _ := w.Task("run", "--tag", "capped", "go")
	id := string(sent.ID)
	w.Troika("retry", id, "--adapter", "other")
	require.Equal(t, "other", w.Expect(task.Review, "wait", id).Adapter)
	w.Troika("choose", id, "1")
	w.Troika("reply", id, "more")
	require.Contains(t, w.Expect(task.Failed, "wait", id).Error, "is spent")
}
