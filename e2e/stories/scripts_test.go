package stories

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

func TestAnyLineOfACheckCanFailIt(t *testing.T) {
	w := worldWith(t, "touch broken", "max_attempts: 1\n"+`checks: ["test ! -e broken\ntrue", "false; true\n"]`)
	checks := w.Expect(task.Failed, "run", "go").Checks
	require.False(t, checks[0].OK)
	require.True(t, checks[1].OK, "one line runs as it is written")
}

func TestAnyLineOfASetupCommandCanFailIt(t *testing.T) {
	w := worldWith(t, "touch new", "max_attempts: 1\n"+`setup: ["false\ntrue"]`)
	w.Expect(task.Failed, "run", "go")
}
