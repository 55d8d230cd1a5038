// Package artifact is the contract that every attempt ends in: result.json,
// timeline.md, cost.json and diff.patch.
package artifact

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"troika/router/config"
	"troika/router/cost"
)

// Dir is the folder of a tree in which a program may leave the files.
const Dir = ".router-artifacts"

// The four files.
const (
	ResultFile   = "result.json"
	TimelineFile = "timeline.md"
	CostFile     = "cost.json"
	PatchFile    = "diff.patch"
)

// The values of a result's status.
const (
	Success = "success"
	Failed  = "failed"
	Timeout = "timeout"
)

// limits are the most megabytes that are read of each file.
var limits = map[string]int64{ResultFile: 1, CostFile: 1, TimelineFile: 8, PatchFile: 64}

// Result is result.json.
type Result struct {
	Status  string `json:"status"`
	Summary string `json:"summary"`
	// Score is from 0 to 1.
	Score          *float64 `json:"score"`
	Turns          int      `json:"turns"`
	ApprovalsTaken int      `json:"approvals_taken"`
}

// bill is cost.json.
type bill struct {
	cost.Cost
	QuotaUsed *float64 `json:"quota_pct_used"`
	Vendor    string   `json:"vendor"`
}

// Report is what a program left. Each part is absent when its file was not written.
type Report struct {
	Result *Result
	// Usage has its tokens under no model's name, so the program's own money stands.
	Usage *cost.Usage
	// QuotaUsed is a percentage.
	QuotaUsed *float64
	Timeline  string
	Patch     []byte
}

// Read returns what a program left in a tree. The error names each file that is
// half-written, too large or not a regular file; the report still holds the others.
func Read(tree string) (Report, error) {
	var report Report
	root, err := openDir(tree)
	if root == nil {
		return report, err
	}
	defer root.Close()
	err = errors.Join(use(root, ResultFile, report.setResult), use(root, CostFile, report.setCost),
		use(root, TimelineFile, report.setTimeline), use(root, PatchFile, report.setPatch))
	return report, err
}

// openDir opens a tree that has an artifact folder. For any other it returns no root.
func openDir(tree string) (*os.Root, error) {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return nil, err
	}
	info, err := root.Lstat(Dir)
	if err == nil && info.IsDir() {
		return root, nil
	}
	if root.Close(); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return nil, fmt.Errorf("%s is not a folder; the program must make it a real one, not a link", Dir)
}

// use gives a file's content to take, if the file is there.
func use(root *os.Root, name string, take func([]byte) error) error {
	data, err := readFile(root, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		err = take(data)
	}
	if err != nil {
		return fmt.Errorf("%s/%s: %w", Dir, name, err)
	}
	return nil
}

// readFile takes the program's word for nothing: the file may be a link or a pipe.
func readFile(root *os.Root, name string) ([]byte, error) {
	path, limit := filepath.Join(Dir, name), limits[name]<<20
	if info, err := root.Lstat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file; write the content itself, not a link")
	}
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it is larger than %d MB; write less", limits[name])
	}
	return data, err
}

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

func (r *Report) setResult(data []byte) error {
	var result Result
	if err := decode(data, &result); err != nil {
		return err
	}
	if result.Status = strings.ToLower(strings.TrimSpace(result.Status)); result.Status == "completed" {
		result.Status = Success // as a webhook's done_indicator has bots put it
	}
	switch {
	case !slices.Contains([]string{Success, Failed, Timeout}, result.Status):
		return fmt.Errorf("the status %.40q is not known; write success, failed or timeout", result.Status)
	case result.Score != nil && (*result.Score < 0 || *result.Score > 1):
		return errors.New("the score is out of range; write one from 0 to 1")
	case result.Turns < 0 || result.ApprovalsTaken < 0:
		return errors.New("a count is below zero; write 0 or more")
	}
	r.Result = &result
	return nil
}

func (r *Report) setCost(data []byte) error {
	var b bill
	if err := decode(data, &b); err != nil {
		return err
	}
	tokens := cost.Tokens{Input: orZero(b.TokensIn), CacheRead: orZero(b.TokensCached), Output: orZero(b.TokensOut)}
	// A figure below zero would pay money back into a budget.
	if min(orZero(b.CNY), orZero(b.USD), orZero(b.QuotaUsed)) < 0 || min(tokens.Input, tokens.CacheRead, tokens.Output) < 0 {
		return errors.New("a figure is below zero; write 0 or more, or null where it is not known")
	}
	r.Usage, r.QuotaUsed = &cost.Usage{USD: b.USD, CNY: b.CNY}, b.QuotaUsed
	if r.Result != nil {
		r.Usage.Turns = r.Result.Turns
	}
	if b.TokensIn != nil || b.TokensOut != nil {
		r.Usage.Tokens = map[string]cost.Tokens{"": tokens}
		left := &r.Usage.Uncounted
		left.Input, left.CacheRead, left.Output = b.TokensIn == nil, b.TokensCached == nil, b.TokensOut == nil
	}
	return nil
}

func orZero[N any](figure *N) N { return *cmp.Or(figure, new(N)) }

func (r *Report) setTimeline(data []byte) (err error) {
	r.Timeline, err = config.Text(data)
	return err
}

func (r *Report) setPatch(data []byte) error {
	if len(data) > 0 {
		r.Patch = data
	}
	return nil
}

// Clear removes what an earlier run left, so that it cannot pass for the next one's
// result. It follows no link.
func Clear(tree string) error { return os.RemoveAll(filepath.Join(tree, Dir)) }
