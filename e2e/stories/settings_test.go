package stories

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/route"
	"troika/router/task"
)

func TestCopyTakesBraces(t *testing.T) {
	w := worldWith(t, "test -e .env.dev -a -e .env.test -a ! -e .env.prod", "max_attempts: 1\ncopy: ['.env.{dev,test}']")
	w.Write(".gitignore", ".env.*\n")
	for _, name := range []string{".env.dev", ".env.test", ".env.prod"} {
		w.Write(name, "")
	}
	w.Expect(task.Answered, "run", "go")
}

func TestARuleOnAPathOfTheCheckoutHoldsInTheTree(t *testing.T) {
	w := worldWith(t, "", "")
	w.Config("adapters:\n" + shellAdapter("mine", "touch new") + "approvals: {deny: ['Edit(" + w.Path("new") + ")']}")
	w.Troika("run", "--land", "go")
	w.Expect(task.Review, "show")
}

func TestRouteGoesByTheBudgetThatHolds(t *testing.T) {
	w := worldWith(t, "", "budgets: {task: 1usd}\nrules: [{if: {has_tag: big}, then: {adapter: mine, budget_usd: 5}}]")
	for limit, flags := range map[float64][]string{1: nil, 5: {"--tag", "big"}, 2: {"--tag", "big", "--budget", "2usd"}} {
		var decision route.Decision
		require.NoError(t, json.Unmarshal([]byte(w.Troika(append([]string{"route", "--json", "go"}, flags...)...).Stdout), &decision))
		require.Equal(t, &limit, decision.Fingerprint.CostLimitUSD)
	}
}

func TestARuleCanTurnTheToolboxOff(t *testing.T) {
	w := worldWith(t, "", "")
	w.Config("adapters: {mine: {kind: cli-stdin, bin: 'true', toolbox: true}}\n" +
		"rules: [{if: {has_tag: bare}, then: {adapter: mine, toolbox: false}}, {else: {then: {toolbox: true}}}]")
	// A command cannot take the toolbox, and its timeline says so whenever it is offered one.
	offered := func(flags ...string) bool {
		done := w.Expect(task.Answered, append([]string{"run", "go"}, flags...)...)
		return strings.Contains(w.Troika("logs", string(done.ID)).Stdout, "toolbox")
	}
	require.True(t, offered())
	require.False(t, offered("--tag", "bare"))
}

func TestAResumedRaceLeavesOutAVendorThatWasSinceBarred(t *testing.T) {
	w := worldWith(t, "", "")
	configure := func(script, more string) {
		w.Config(fmt.Sprintf("adapters:\n  a: {kind: cli-stdin, bin: sh, args: [-c, %[1]s], vendor: a}\n"+
			"  b: {kind: cli-stdin, bin: sh, args: [-c, %[1]s], vendor: b}\n", script) + more)
	}
	configure("sleep 4000", "")
	w.Task("run", "-d", "--best-of", "2", "go")
	w.Until("both rivals have begun", func() bool {
		shown, _ := w.Task("show")
		return len(shown.Attempts) == 2
	})
	kept := w.Expect(task.Cancelled, "cancel").Adapter
	configure("touch new", "vendors: ["+kept+"]")
	w.Task("resume")
	for _, a := range w.Expect(task.Review, "wait").Attempts {
		require.Equal(t, a.Adapter == kept, a.Outcome == task.OutcomeSuccess, a.Adapter)
	}
}

func TestAVendorInAnotherCaseIsNoSecondOpinion(t *testing.T) {
	w := worldWith(t, "touch new", "  twin: {kind: cli-stdin, bin: echo, args: ['[]'], vendor: Mine}\n")
	require.Equal(t, task.Unverified, w.Expect(task.Review, "run", "--verify", "--adapter", "mine", "go").Verdict)
}
