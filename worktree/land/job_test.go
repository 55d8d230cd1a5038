package land_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"github.com/stretchr/testify/require"

	"troika/worktree"
	"troika/worktree/land"
)

const jobVariable = "LAND_TEST_JOB"

// job is a landing or an undo for a copy of the test program, which can be killed.
type job struct {
	Data, Checkout string
	Land           *land.Change
	Undo           *land.Landing
}

func (f *fixture) command(j job) *exec.Cmd {
	j.Data, j.Checkout = f.data, f.Path
	text, err := json.Marshal(j)
	require.NoError(f.t, err)
	self, err := os.Executable()
	require.NoError(f.t, err)
	cmd := exec.Command(self)
	cmd.Env = f.Env.With(jobVariable + "=" + string(text))
	return cmd
}

func runJob(text string) int {
	var j job
	var repo *worktree.Repo
	ctx := context.Background()
	err := json.Unmarshal([]byte(text), &j)
	if err == nil {
		repo, err = worktree.NewManager(j.Data).Open(ctx, j.Checkout, os.Environ())
	}
	if err == nil && j.Land != nil {
		_, err = land.Land(ctx, repo, *j.Land)
	} else if err == nil {
		_, err = land.Undo(ctx, repo, *j.Undo)
	}
	if err != nil {
		fmt.Println(err)
		return 1
	}
	return 0
}
