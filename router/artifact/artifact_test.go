package artifact

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router/cost"
	"troika/router/task"
)

func leave(t *testing.T, name, content string) (tree string) {
	tree = t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(tree, Dir), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(tree, Dir, name), []byte(content), 0o644))
	return tree
}

func TestWriteThenRead(t *testing.T) {
	tree, start := t.TempDir(), time.Now()
	dir := filepath.Join(tree, Dir)
	attempt := task.Attempt{
		Number: 2, Adapter: "mine", Model: "m", Outcome: task.OutcomeSuccess, Summary: "修好了", Verdict: task.Passed,
		Turns: 4, Approvals: 1, Started: start, Cost: cost.Cost{USD: new(0.5), CNY: new(3.4)},
	}
	events := slices.Values([]task.Event{
		{Kind: task.EventPrompt, Text: "fix `it`", Time: start},
		{Kind: task.EventSaid, Attempt: 1, Text: "an earlier attempt"},
		{Kind: task.EventThought, Attempt: 2, Text: "hmm"},
		{Kind: task.EventAnswered, Attempt: 2, By: "ana, cli", Time: start.Add(72 * time.Second)},
		{Kind: task.EventSaid, Attempt: 2, Text: "done\n4. ![x](y)", Time: start.Add(time.Hour)},
	})
	const patch = "\xff exact\r\n"
	require.NoError(t, Write(dir, attempt, events, func(w io.Writer) error { _, err := io.WriteString(w, patch); return err }))

	full := errors.New("disk full")
	require.ErrorIs(t, Write(dir, task.Attempt{}, events, func(io.Writer) error { return full }), full)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 4)

	report, err := Read(tree)
	require.NoError(t, err)
	require.Equal(t, Report{
		Result: &Result{Success, "修好了", new(1.0), 4, 1},
		Usage:  &cost.Usage{Turns: 4, USD: new(0.5), CNY: new(3.4)},
		Patch:  []byte(patch),
		Timeline: "# Attempt 2: mine m\n\n1. (0:00) Task: `` fix `it` ``\n2. (1:12) Approved `ana, cli`\n" +
			"3. (1:00:00) Said:\n\n       done\n       4. ![x](y)\n\n\nOutcome: success. Turns: 4. Cost: $0.50 (¥3.40).\n",
	}, report)
	data, err := os.ReadFile(filepath.Join(dir, CostFile))
	require.NoError(t, err)
	require.JSONEq(t, `{"cny":3.4,"usd":0.5,"tokens_in":null,"tokens_out":null,"tokens_cached":null,"quota_pct_used":null,"vendor":"mine"}`, string(data))

	require.NoError(t, Clear(tree))
	report, err = Read(tree)
	require.NoError(t, err)
	require.Zero(t, report)
}

func TestAProgramsOwnFiguresReachTheBill(t *testing.T) {
	report, err := Read(leave(t, CostFile, "\uFEFF{\"cny\": 3.21,\r\n\"tokens_in\": 12.0, \"tokens_out\": 6, \"quota_pct_used\": 1.3, \"more\": 1}"))
	require.NoError(t, err)
	bill := cost.Table{}.Bill(*report.Usage, time.Now())
	require.Equal(t, []any{3.21, int64(12), 1.3, false}, []any{*bill.CNY, *bill.TokensIn, *report.QuotaUsed, bill.Partial})
}

func TestATimelineInAnotherEncodingIsNoFault(t *testing.T) {
	report, err := Read(leave(t, TimelineFile, "1. \xd6\xd0 done"))
	require.NoError(t, err)
	require.Equal(t, "1. \uFFFD done", report.Timeline)
}

func TestBadFilesAreNamed(t *testing.T) {
	for _, tc := range [][3]string{
		{ResultFile, `{"status": "succ`, "half-written"},
		{ResultFile, "", "half-written"},
		{ResultFile, `{"status": "success"}{`, "half-written"},
		{ResultFile, "null", "success, failed or timeout"},
		{ResultFile, `{"status": "success", "turns": "3"}`, "turns cannot be a JSON string"},
		{ResultFile, `{"status": "success", "score": 90}`, "from 0 to 1"},
		{ResultFile, strings.Repeat(" ", 1<<20+1), "larger than 1 MB"},
		{CostFile, `{"cny": -1}`, "below zero"},
		{CostFile, `{"usd": 1e308}`, "too large"},
		{CostFile, `{"usd": "1"}`, ": usd cannot be a JSON string"},
	} {
		report, err := Read(leave(t, tc[0], tc[1]))
		require.ErrorContains(t, err, tc[0])
		require.ErrorContains(t, err, tc[2])
		require.Zero(t, report)
	}
}

func FuzzResultAndCost(f *testing.F) {
	f.Add([]byte(`{"status":"success","score":0.5,"cny":1,"tokens_in":2}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var report Report
		require.Equal(t, report.setResult(data) == nil, report.Result != nil)
		if report.setCost(data) == nil {
			bill := cost.Table{}.Bill(*report.Usage, time.Time{})
			require.GreaterOrEqual(t, orZero(bill.USD), 0.0)
			require.NoError(t, asJSON(bill)(io.Discard))
		}
	})
}
