package stories

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

// gated has two harnesses, of the vendors a and b. Each notes its start, then waits for the test's word.
type gated struct {
	*rig.World
	t                *testing.T
	shared, adapters string
}

func gatedWorld(t *testing.T, scriptA, scriptB, more string) gated {
	t.Parallel()
	g := gated{World: rig.NewWorld(t), t: t}
	g.shared = filepath.Join(g.Root, "shared")
	g.Write(filepath.Join(g.shared, "runs"), "")
	g.Env = g.Env.With("SHARED=" + g.shared)
	for _, each := range [][2]string{{"a", scriptA}, {"b", scriptB}} {
		script := `printf ` + each[0] + ` >> "$SHARED/runs"; until [ -e "$SHARED/go" ]; do sleep 0.05; done; ` + each[1]
		g.adapters += fmt.Sprintf("  %[1]s: {kind: cli-stdin, bin: sh, args: [-c, %q], vendor: %[1]s}\n", each[0], script)
	}
	g.configure(more)
	return g
}

// configure replaces the file in one step, since the engine may be reading it.
func (g gated) configure(more string) {
	file := filepath.Join(g.TroikaHome, "config.yaml")
	g.Write(file+".new", "discover: false\nsandbox: {env: [SHARED], write: ['"+g.shared+"']}\nadapters:\n"+g.adapters+more)
	require.NoError(g.t, os.Rename(file+".new", file))
}

func (g gated) runs() string { return g.Read(filepath.Join(g.shared, "runs")) }

// begin sends a task and returns once a harness is at work.
func (g gated) begin(flags ...string) string {
	sent, _ := g.Task(append([]string{"run", "-d", "go"}, flags...)...)
	g.Until("a harness has begun", func() bool { return g.runs() != "" })
	return string(sent.ID)
}

// goOn changes the config, and only then lets the harnesses finish.
func (g gated) goOn(more string) {
	g.configure(more)
	g.Write(filepath.Join(g.shared, "go"), "")
}

func TestAQueuedTaskIsHeldToVendorsAsTheyAreNow(t *testing.T) {
	g := gatedWorld(t, "", "touch new", "concurrency: 1")
	g.begin("--adapter", "a")
	queued, _ := g.Task("run", "-d", "--adapter", "b", "go")
	g.goOn("concurrency: 1\nvendors: [a]")
	require.Contains(t, g.Expect(task.Failed, "wait", string(queued.ID)).Error, "`vendors` does not allow")
	require.Equal(t, "a", g.runs())
}

func TestAVendorBarredMeanwhileGetsNoEscalation(t *testing.T) {
	g := gatedWorld(t, "exit 1", "touch new", "")
	id := g.begin()
	g.goOn("vendors: [a]")
	g.Expect(task.Failed, "wait", id)
	require.Equal(t, "a", g.runs())
}

func TestAVendorBarredMeanwhileLeavesTheRepairToAnother(t *testing.T) {
	const checks = "checks: [test ! -e bad]\nrules: [{if: {has_keyword: go}, then: {adapter: a, fallback: [b]}}]\n"
	g := gatedWorld(t, "touch bad", "touch new", checks)
	id := g.begin()
	g.goOn(checks + "vendors: [b]")
	g.Expect(task.Review, "wait", id)
	require.Equal(t, "ab", g.runs())
}

func TestAVendorBarredMeanwhileVerifiesNothing(t *testing.T) {
	g := gatedWorld(t, "touch new", "echo []", "")
	id := g.begin("--verify", "--adapter", "a")
	g.goOn("vendors: [a]")
	require.Equal(t, task.Unverified, g.Expect(task.Review, "wait", id).Verdict)
	require.Equal(t, "a", g.runs())
}

func TestAQueuedTaskIsHeldToADaysBudgetSetMeanwhile(t *testing.T) {
	rig.StayInOneDay()
	g := gatedWorld(t, `mkdir .router-artifacts; echo '{"usd": 2}' > .router-artifacts/cost.json`, "touch new", "concurrency: 1")
	g.begin("--adapter", "a")
	queued, _ := g.Task("run", "-d", "--adapter", "b", "go")
	g.goOn("concurrency: 1\nbudgets: {day: 1usd}")
	require.Contains(t, g.Expect(task.Failed, "wait", string(queued.ID)).Error, "budgets.day")
}

func TestAnEditRuleAddedMeanwhileStopsAnUnreviewedLanding(t *testing.T) {
	g := gatedWorld(t, "touch new", "", "")
	id := g.begin("--land", "--adapter", "a")
	g.goOn("approvals: {deny: ['Edit(new)']}")
	require.Contains(t, g.Expect(task.Review, "wait", id).Error, "an Edit rule")
}

func TestAConfigBrokenMeanwhileStopsNothing(t *testing.T) {
	g := gatedWorld(t, "touch new", "", "")
	id := g.begin("--land", "--adapter", "a")
	g.goOn("vendors: [")
	g.Expect(task.Landed, "wait", id)
}
