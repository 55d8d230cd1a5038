package stories

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

func TestACheckAddedMeanwhileRunsBeforeAnyLanding(t *testing.T) {
	g := gatedWorld(t, "touch new", "", "checks: ['true']")
	id := g.begin("--land", "--adapter", "a")
	g.goOn("checks: ['true', test ! -e new]")
	require.Contains(t, g.Expect(task.Review, "wait", id).Error, "has not run")
	g.Troika("land", id)
	require.NoFileExists(t, g.Path("new"))
	g.configure("checks: ['true', test -e new]")
	g.Expect(task.Landed, "land", id)
}

func TestANewCheckOfOtherPathsHoldsUpNoLanding(t *testing.T) {
	g := gatedWorld(t, "touch new", "", "checks: ['true']")
	id := g.begin("--land", "--adapter", "a")
	g.goOn("checks: ['true', {run: 'false', paths: [web]}]")
	g.Expect(task.Landed, "wait", id)
}
