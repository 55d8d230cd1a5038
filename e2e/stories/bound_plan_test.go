package stories

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

func TestAConductorCannotSendALeafPastARule(t *testing.T) {
	w := worldWith(t, "echo 'leaves: [{id: one, prompt: go, adapter: other}]'",
		shellAdapter("other", "touch new")+"rules: [{if: {has_tag: bound}, then: {adapter: mine}}]")
	require.Contains(t, w.Expect(task.Failed, "run", "--plan", "--tag", "bound", "go").Error, "a rule binds this task")
	w.Expect(task.Waiting, "run", "--plan", "--adapter", "mine", "go")
}
