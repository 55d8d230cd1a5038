package stories

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

func TestANewEngineMasksASecretInItsFirstReply(t *testing.T) {
	const secret = "plain-words-of-no-known-shape"
	w := worldWith(t, "echo more >> new", "credentials: {mine: {from_env: MINE}}")
	w.Env = w.Env.With("MINE=" + secret)
	id := string(w.Expect(task.Review, "run", "go").ID)
	w.Troika("stop")
	w.Troika("reply", id, "use "+secret)
	w.Expect(task.Review, "wait", id)
	require.Contains(t, w.Troika("logs", id).Stdout, "use [redacted]")
}
