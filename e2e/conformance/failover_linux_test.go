package conformance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/e2e/model"
	"troika/router/approval"
	"troika/router/cost"
	"troika/router/route"
	"troika/router/task"
)

// subscribed is Claude Code on a subscription.
func subscribed(t *testing.T) *stage {
	r := rows[0]
	r.settings = "billing: subscription"
	s := newStage(t, r)
	s.Env = s.Env.With("MODEL_KEY=sk-ant-oat-scripted")
	return s
}

func TestTaskMovesToAnotherHarnessWhenQuotaRunsOut(t *testing.T) {
	t.Parallel()
	s := subscribed(t)
	second := model.Start(t, model.Write("second.txt", "2\n"), model.Say("Finish the work"))
	s.configure(fmt.Sprintf("%srules: [{if: {has_keyword: sample}, then: {adapter: claude-native, fallback: [codex-native]}}]", rows[1].entry(second)))
	id := s.send(script{
		model.Ask("Which colour?", "Red", "Blue"), model.Run("touch unwanted"), model.Write("first.txt", "1\n"), model.OutOfQuota(time.Now().Add(2 * time.Hour)),
	})
	s.Expect(task.Waiting, "wait", id)
	s.must("reply", id, "Teal")
	s.Expect(task.Waiting, "wait", id)
	s.must("deny", id, "Leave that out")

	require.Equal(t, approval.Spending, s.Expect(task.Waiting, "wait", id).Approval.Kind, "leaving a subscription is asked about")
	require.Empty(t, second.Requests())
	done := s.finish(id, task.Review)
	require.Len(t, done.Attempts, 2)
	first, last := done.Attempts[0], done.Attempts[1]
	require.Equal(t, []any{"claude-native", task.OutcomeQuota, "codex-native", task.OutcomeSuccess}, []any{first.Adapter, first.Outcome, last.Adapter, last.Outcome})
	require.Contains(t, second.Last().Prompts(), "first.txt", "the second harness is told what was done")
	require.Contains(t, second.Last().Prompts(), "Which colour?\nThey answered: Teal")
	require.Contains(t, second.Last().Prompts(), "touch unwanted\nLeave that out")

	require.Equal(t, s.model.Tokens().Input, *first.Cost.TokensIn)
	require.Equal(t, second.Tokens().Input, *last.Cost.TokensIn)
	require.Equal(t, s.model.Tokens().Plus(second.Tokens()).Output, *done.Cost.TokensOut)
	require.Positive(t, *first.Cost.USD)
	require.Positive(t, *last.Cost.USD)
	require.InDelta(t, *first.Cost.USD+*last.Cost.USD, *done.Cost.USD, 1e-9)
	require.Equal(t, second.Last().Model, last.Model)

	s.Expect(task.Landed, "land", id)
	require.Equal(t, "1\n2\n", s.Read("first.txt")+s.Read("second.txt"))
	var next route.Decision
	s.JSON(&next, "route", "Another sample")
	require.Equal(t, "codex-native", next.Adapter, "the first rests until its reset")
}

func TestTaskWaitsForTheResetWhenNoOtherMayTakeIt(t *testing.T) {
	t.Parallel()
	s := subscribed(t)
	id := s.send(script{model.Write("first.txt", "1\n"), model.OutOfQuota(time.Now().Add(2 * time.Hour))})
	s.Until("the wait for the reset", func() bool {
		shown, _ := s.Task("show", id)
		return shown.State == task.Queued && len(s.model.Requests()) > 0
	})
	s.OnlyEngineLeft()
	require.Len(t, s.model.Requests(), 2, "another model on the same quota is not tried")
	s.must("cancel", id)
	s.Expect(task.Cancelled, "wait", id)
	s.changed(id, "first.txt")
}

func TestExtraUsageIsAskedAbout(t *testing.T) {
	t.Parallel()
	s := subscribed(t)
	s.model.Subscription(cost.Quota{UsedPercent: 100, ResetAt: time.Now().Add(time.Hour), Overage: true})
	id := s.send(script{model.Write("first.txt", "1\n"), model.Hang()})
	require.Equal(t, approval.Spending, s.Expect(task.Waiting, "wait", id).Approval.Kind)
	s.OnlyEngineLeft()
	s.model.On("You were interrupted", model.Write("second.txt", "2\n"))
	require.Equal(t, cost.Metered, s.finish(id, task.Review).Attempts[0].Billing)
}

// BenchmarkNotice reports the time from a model's first refusal to the task's failure, with the harness gone.
func BenchmarkNotice(b *testing.B) {
	for _, r := range rows {
		b.Run(strings.TrimSuffix(r.adapter, "-native"), func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			for name, refusal := range map[string]model.Step{"401": model.Fail(401), "quota": model.OutOfCredit()} {
				s := newStage(b, r)
				s.configure("max_attempts: 1")
				s.Expect(task.Failed, "wait", s.send(script{refusal}))
				b.ReportMetric(time.Since(s.model.Requests()[0].At).Seconds(), name+"-s")
				b.ReportMetric(float64(len(s.model.Requests())), name+"-requests")
			}
		})
	}
}
