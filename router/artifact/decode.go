package artifact

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"troika/router/config"
	"troika/router/cost"
)

// largestFigure keeps sums and conversions of a program's figures finite.
const largestFigure = 1e12

func decode(data []byte, into any) error {
	text, err := config.Text(data)
	if err != nil {
		return err
	}
	err = json.Unmarshal([]byte(text), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s; give it the type that docs/artifacts.md lists", cmp.Or(wrong.Field, "the whole"), wrong.Value)
	} else if err != nil {
		return fmt.Errorf("it is half-written or not JSON (%w); write one whole JSON object", err)
	}
	return nil
}

// checkFigures refuses a figure below zero, which would pay money back into a budget.
func checkFigures(figures ...*float64) error {
	if slices.ContainsFunc(figures, func(figure *float64) bool { return orZero(figure) < 0 || orZero(figure) > largestFigure }) {
		return errors.New("a figure is below zero or too large to be true; correct it, or write null where it is not known")
	}
	return nil
}

func orZero(figure *float64) float64 { return *cmp.Or(figure, new(0.0)) }

func (r *Report) setResult(data []byte) error {
	// Counts are read as any number, since many programs write 3 as 3.0.
	var file struct {
		Status    string   `json:"status"`
		Summary   string   `json:"summary"`
		Score     *float64 `json:"score"`
		Turns     float64  `json:"turns"`
		Approvals float64  `json:"approvals_taken"`
	}
	if err := cmp.Or(decode(data, &file), checkFigures(&file.Turns, &file.Approvals)); err != nil {
		return err
	}
	status := strings.ToLower(strings.TrimSpace(file.Status))
	if status == "completed" {
		status = Success // as a webhook's done_indicator has bots put it
	}
	switch {
	case !slices.Contains([]string{Success, Failed, Timeout}, status):
		return fmt.Errorf("the status %.40q is not known; write success, failed or timeout", status)
	case orZero(file.Score) < 0 || orZero(file.Score) > 1:
		return errors.New("the score is out of range; write one from 0 to 1")
	}
	r.Result = &Result{status, file.Summary, file.Score, int(file.Turns), int(file.Approvals)}
	return nil
}

func (r *Report) setCost(data []byte) error {
	var file struct {
		CNY       *float64 `json:"cny"`
		USD       *float64 `json:"usd"`
		In        *float64 `json:"tokens_in"`
		Out       *float64 `json:"tokens_out"`
		Cached    *float64 `json:"tokens_cached"`
		QuotaUsed *float64 `json:"quota_pct_used"`
	}
	if err := decode(data, &file); err != nil {
		return err
	}
	if err := checkFigures(file.CNY, file.USD, file.In, file.Out, file.Cached, file.QuotaUsed); err != nil {
		return err
	}
	r.Usage, r.QuotaUsed = &cost.Usage{USD: file.USD, CNY: file.CNY}, file.QuotaUsed
	if r.Result != nil {
		r.Usage.Turns = r.Result.Turns
	}
	if file.In != nil || file.Out != nil {
		r.Usage.Tokens = map[string]cost.Tokens{"": {Input: int64(orZero(file.In)), CacheRead: int64(orZero(file.Cached)), Output: int64(orZero(file.Out))}}
		left := &r.Usage.Uncounted
		left.Input, left.CacheRead, left.Output = file.In == nil, file.Cached == nil, file.Out == nil
	}
	return nil
}

// setTimeline keeps what it can of a file in another encoding: that is no reason to fail the work.
func (r *Report) setTimeline(data []byte) error {
	var err error
	if r.Timeline, err = config.Text(data); err != nil {
		r.Timeline = strings.ToValidUTF8(strings.ReplaceAll(string(data), "\x00", ""), "\uFFFD")
	}
	return nil
}

func (r *Report) setPatch(data []byte) error {
	if len(data) > 0 {
		r.Patch = data
	}
	return nil
}
