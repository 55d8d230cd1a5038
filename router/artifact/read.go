// Package artifact is the contract that every attempt ends in: result.json,
// timeline.md, cost.json and diff.patch.
package artifact

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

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

// Clear removes what an earlier run left, so that it cannot pass for the next one's
// result. It follows no link.
func Clear(tree string) error { return os.RemoveAll(filepath.Join(tree, Dir)) }
