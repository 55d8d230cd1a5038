package artifact

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"troika/router/cost"
	"troika/router/task"
	"troika/worktree/atomicfile"
)

// Write puts an attempt's four files in dir. Each is replaced in one step, and
// result.json last, so whoever finds it finds the others. A nil patch is an empty one.
func Write(dir string, attempt task.Attempt, events iter.Seq[task.Event], patch func(io.Writer) error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if patch == nil {
		patch = func(io.Writer) error { return nil }
	}
	err := atomicfile.WriteAll(0o600,
		atomicfile.File{Path: filepath.Join(dir, PatchFile), Fill: patch},
		atomicfile.File{Path: filepath.Join(dir, TimelineFile), Fill: func(w io.Writer) error { return writeTimeline(w, attempt, events) }},
		atomicfile.File{Path: filepath.Join(dir, CostFile), Fill: asJSON(billOf(attempt))},
		atomicfile.File{Path: filepath.Join(dir, ResultFile), Fill: asJSON(resultOf(attempt))})
	if err != nil {
		return fmt.Errorf("write the artifacts: %w", err)
	}
	return nil
}

func asJSON(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}

// bill is cost.json.
type bill struct {
	cost.Cost
	QuotaUsed *float64 `json:"quota_pct_used"`
	Vendor    string   `json:"vendor"`
}

func billOf(attempt task.Attempt) bill {
	b := bill{Cost: attempt.Cost, Vendor: cmp.Or(attempt.Vendor, attempt.Adapter)}
	if attempt.Quota != nil {
		b.QuotaUsed = &attempt.Quota.UsedPercent
	}
	return b
}

func resultOf(attempt task.Attempt) any {
	result := Result{Failed, cmp.Or(attempt.Summary, attempt.Error), attempt.Score, attempt.Turns, attempt.Approvals}
	switch attempt.Outcome {
	case task.OutcomeSuccess:
		result.Status = Success
	case task.OutcomeLimit:
		result.Status = Timeout
	}
	// With no other mark, the checks give one.
	if score, judged := map[task.Verdict]float64{task.Passed: 1, task.Rejected: 0}[attempt.Verdict]; judged && result.Score == nil {
		result.Score = &score
	}
	var turns *int
	if attempt.Turns > 0 {
		turns = &attempt.Turns
	}
	return struct {
		Result
		// Turns is null where the harness did not count them.
		Turns   *int         `json:"turns"`
		Outcome task.Outcome `json:"outcome"`
		Error   string       `json:"error,omitempty"`
		Adapter string       `json:"adapter"`
		Model   string       `json:"model"`
	}{result, turns, attempt.Outcome, attempt.Error, attempt.Adapter, attempt.Model}
}
