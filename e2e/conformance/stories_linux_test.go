package conformance

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"troika/e2e/model"
	"troika/router/approval"
	"troika/router/cost"
	"troika/router/task"
)

var stories = []struct {
	name, title string
	play        func(*stage)
}{
	{"edit", "Edits a file, which lands", edit},
	{"command", "Runs a command, inside the sandbox", command},
	{"approve", "Waits for an approval", approve},
	{"deny", "Goes on after a denial", deny},
	{"question", "Asks a question", question},
	{"follow-up", "Follows up in the same conversation", followUp},
	{"resume", "Resumes after the engine is killed", resume},
	{"park", "Is parked during a long wait, then resumed", park},
	{"cancel", "Is cancelled with no process left", cancel},
	{"turns", "Stops at the turn cap", turnCap},
	{"budget", "Stops at the budget", budget},
	{"401", "401 ends it after one retry", refusedKey},
	{"429", "A 429 that does not clear counts as quota", rateLimit},
	{"quota", "An empty balance ends it at once", emptyBalance},
	{"500", "500 is retried, then given up", serverError},
	{"tokens", "Token totals are exact", tokens},
	{"long", "Takes a task of 1 MB", longTask},
}

type script = []model.Step

func edit(s *stage) {
	id := s.send(script{model.Write("notes/问候 1.txt", "你好\n"), model.Say("Add a greeting")})
	reviewed := s.finish(id, task.Review)
	require.Equal(s.t, "Add a greeting", reviewed.Summary)
	require.Equal(s.t, key, s.model.Last().Key())
	for _, artifact := range []string{"result.json", "timeline.md", "cost.json", "diff.patch"} {
		require.FileExists(s.t, filepath.Join(reviewed.Artifacts, artifact))
	}
	require.NoDirExists(s.t, s.Path("notes"))

	s.Expect(task.Landed, "land", id)
	require.Equal(s.t, "notes/问候 1.txt\x00", s.Git("show", "--format=", "--name-only", "-z"))
	require.Equal(s.t, "你好\n", s.Read("notes/问候 1.txt"))
}

func command(s *stage) {
	outside := filepath.Join(s.Repo, "outside")
	id := s.send(script{model.Run(fmt.Sprintf("touch %s; expr 6 '*' 7 | tee answer.txt", outside))})
	done := s.finish(id, task.Review)
	s.changed(id, "answer.txt", "+42")
	require.Contains(s.t, s.model.Last().Results(), "42")
	require.NoFileExists(s.t, outside)
	require.Contains(s.t, done.Attempts[0].Sandbox, "bubblewrap")
}

// risky is a command that no harness runs unasked.
const risky = "chmod +x README.md"

// awaitRisky returns once the task waits for that command, which has not run.
func (s *stage) awaitRisky(id string) task.Task {
	s.t.Helper()
	waiting := s.Expect(task.Waiting, "wait", id)
	require.Equal(s.t, approval.Command, waiting.Approval.Kind)
	require.Equal(s.t, risky, waiting.Approval.Detail)
	require.NotContains(s.t, s.must("diff", id), "new mode")
	return waiting
}

func approve(s *stage) {
	id := s.send(script{model.Run(risky)})
	s.must("approve", s.awaitRisky(id).Approval.ID)
	s.Expect(task.Review, "wait", id)
	s.changed(id, "new mode 100755")
}

func deny(s *stage) {
	id := s.send(script{model.Run(risky), model.Say("Left as it was.")})
	s.awaitRisky(id)
	s.must("deny", id, "It is no script")
	require.Equal(s.t, "Left as it was.", s.Expect(task.Answered, "wait", id).Summary)
	require.Contains(s.t, s.model.Last().Body, "It is no script")
}

func question(s *stage) {
	id := s.send(script{model.Ask("Which colour?", "Red", "Green"), model.Say("Noted.")})
	asked := s.Expect(task.Waiting, "wait", id).Approval
	require.Equal(s.t, approval.Question, asked.Kind)
	require.Contains(s.t, asked.Detail, "Which colour?")
	require.Subset(s.t, asked.Options, []string{"Red", "Green"})
	s.must("reply", id, "Neither, 蓝色")
	s.Expect(task.Answered, "wait", id)
	require.Contains(s.t, s.model.Last().Results()+s.model.Last().Prompts(), "Neither, 蓝色")
}

func followUp(s *stage) {
	id := s.send(script{model.Write("one.txt", "1\n"), model.Say("The first is written.")})
	s.finish(id, task.Review)
	s.model.On("Now the second", model.Write("two.txt", "2\n"))
	s.must("reply", id, "Now the second")
	require.Len(s.t, s.finish(id, task.Review).Attempts, 1)
	s.changed(id, "one.txt", "two.txt")
	require.Contains(s.t, s.model.Last().Said(), "The first is written.", "the model has its own earlier words")
}

func resume(s *stage) {
	id := s.send(script{model.Write("one.txt", "1\n"), model.Say("The first is written.")})
	s.finish(id, task.Review)
	s.model.On("Now the rest", model.Write("two.txt", "2\n"), model.Hang())
	s.must("reply", id, "Now the rest")
	s.until(id, "the model to hang", func() bool { return len(s.model.Requests()) == 4 })
	s.KillEngine()

	s.Await(task.ID(id), task.Interrupted)
	s.changed(id, "one.txt", "two.txt")
	// A follow-up that was cut short is sent again.
	s.model.On("Now the rest", model.Write("three.txt", "3\n"))
	s.must("resume", id)
	s.finish(id, task.Review)
	s.changed(id, "one.txt", "two.txt", "three.txt")
	require.Contains(s.t, s.model.Last().Said(), "The first is written.")
}

func park(s *stage) {
	s.configure("park_sec: 1")
	id := s.send(script{model.Run(risky)})
	s.awaitRisky(id)
	s.OnlyEngineLeft()
	s.model.On("The user allowed it", model.Run(risky))
	s.must("approve", id)
	s.Expect(task.Review, "wait", id)
	s.changed(id, "new mode 100755")
	require.Contains(s.t, s.model.Last().Prompts(), "Carry out the sample task")
}

func cancel(s *stage) {
	id := s.send(script{model.Write("kept.txt", "kept\n"), model.Run("setsid sleep 6001 & tail -f /dev/null"), model.Hang()})
	s.until(id, "the command to start", func() bool { return s.Started("sleep 6001") })
	s.must("cancel", id)
	cancelled := s.Expect(task.Cancelled, "wait", id)
	require.Equal(s.t, task.OutcomeCancelled, cancelled.Attempts[0].Outcome)
	s.OnlyEngineLeft()
	s.changed(id, "kept.txt")
}

const endless = 60

// allowTouch lets busywork go on with no person.
const allowTouch = `approvals: {allow: ["touch *"]}`

// busywork makes one file a turn, for longer than any limit allows. It uses a command, for which
// every harness waits on Troika: one that edits unasked could race far ahead on a loaded machine.
func busywork(tokens cost.Tokens) (steps script) {
	for i := range endless {
		steps = append(steps, model.Run(fmt.Sprintf("touch file%d.txt", i)).Using(tokens))
	}
	return steps
}

func (s *stage) stoppedByLimit(id, word string) task.Task {
	s.t.Helper()
	stopped := s.finish(id, task.Failed)
	require.Len(s.t, stopped.Attempts, 1)
	require.Equal(s.t, task.OutcomeLimit, stopped.Attempts[0].Outcome)
	require.Contains(s.t, stopped.Error, word)
	require.Less(s.t, s.model.Replies(), endless)
	s.changed(id, "file0.txt")
	s.OnlyEngineLeft()
	return stopped
}

func turnCap(s *stage) {
	s.configure(allowTouch + "\nrules: [{else: {then: {max_turns: 3}}}]")
	id := s.send(busywork(model.PerReply))
	s.stoppedByLimit(id, "3 turns")
	s.changed(id, "file2.txt")
	require.NotContains(s.t, s.must("diff", id), "file4.txt")
}

func budget(s *stage) {
	s.configure(allowTouch)
	id := s.send(busywork(cost.Tokens{Input: 20_000, Output: 1000}), "--budget", "0.5usd")
	stopped := s.stoppedByLimit(id, "budget")
	require.GreaterOrEqual(s.t, *stopped.Cost.USD, 0.5)
	perReply := *stopped.Cost.USD / float64(s.model.Replies())
	require.Less(s.t, *stopped.Cost.USD, 0.5+3*perReply)
}

// failsAs plays a model that starts to fail after one edit, which must be kept.
func (s *stage) failsAs(outcome task.Outcome, failure model.Step) (failed task.Task, failures int) {
	s.t.Helper()
	s.configure("max_attempts: 1")
	id := s.send(script{model.Write("kept.txt", "kept\n"), failure})
	failed = s.finish(id, task.Failed)
	require.Equal(s.t, outcome, failed.Attempts[0].Outcome, failed.Error)
	require.Contains(s.t, failed.Error, s.row.title)
	require.NotContains(s.t, failed.Error, key)
	s.changed(id, "kept.txt")
	s.OnlyEngineLeft()
	return failed, len(s.model.Requests()) - 1
}

func refusedKey(s *stage) {
	failed, failures := s.failsAs(task.OutcomeLogin, model.Fail(401))
	require.Contains(s.t, failed.Error, "api_key")
	require.LessOrEqual(s.t, failures, 2)
}

func rateLimit(s *stage) { s.failsAs(task.OutcomeQuota, model.Fail(429)) }

func emptyBalance(s *stage) {
	_, failures := s.failsAs(task.OutcomeQuota, model.OutOfCredit())
	require.LessOrEqual(s.t, failures, 2)
}

func serverError(s *stage) {
	_, failures := s.failsAs(task.OutcomeError, model.Fail(500))
	require.Greater(s.t, failures, 1)
}

func tokens(s *stage) {
	id := s.send(script{model.Write("one.txt", "1\n").Using(cost.Tokens{Input: 4321, CacheRead: 4000, Output: 77}), model.Say("One.")})
	exact := func() {
		s.t.Helper()
		done, want := s.finish(id, task.Review), s.model.Tokens()
		require.Equal(s.t, []*int64{&want.Input, &want.CacheRead, &want.Output}, []*int64{done.Cost.TokensIn, done.Cost.TokensCached, done.Cost.TokensOut})
		require.Equal(s.t, s.model.Replies(), done.Attempts[0].Turns)
		require.Positive(s.t, *done.Cost.USD)
	}
	exact()
	s.model.On("Now the second", model.Write("two.txt", "2\n"))
	s.must("reply", id, "Now the second")
	exact()
}

func longTask(s *stage) {
	text := "Start. " + strings.Repeat("Mind this line, too. ", 1_000_000/21) + "The very end."
	file := filepath.Join(s.Root, "task.md")
	s.Write(file, text)
	s.Expect(task.Answered, "run", "-f", file, "--adapter", s.row.adapter)
	require.True(s.t, strings.Contains(s.model.Requests()[0].Prompts(), text), "the model did not get the whole task")
}
