package land

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"troika/worktree"
)

// ErrMoved says that the branch is not at the commit that Change.Onto names.
var ErrMoved = errors.New("the branch has newer commits")

// ConflictError says that a change does not merge. Nothing was touched.
type ConflictError struct {
	// ID is the change that does not merge.
	ID    string
	Paths []string
	// Base is the branch as it is now, and Files the change on it with conflict
	// markers, for a harness to resolve.
	Base  worktree.Base
	Files worktree.Revision
}

func (e *ConflictError) Error() string {
	return "the change conflicts with newer work in " + list(e.Paths)
}

// RewrittenError says that the user's pre-commit hook changed the content, so
// that it is no longer what was reviewed. Nothing landed.
type RewrittenError struct {
	Paths []string
	// Files is the task's revision with the hook's rewrite.
	Files worktree.Revision
}

func (e *RewrittenError) Error() string {
	return "your pre-commit hook rewrote " + list(e.Paths) + ", so nothing landed: review the new diff and land again"
}

// HookError says that one of the user's hooks rejected the commit.
type HookError struct {
	Hook   string
	Output string
}

func (e *HookError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("your %s hook rejected the commit, and nothing was changed\n%s", e.Hook, e.Output))
}

// movedError says that the user changed something between planning and applying. Planning again may help.
type movedError struct{ what string }

func (e *movedError) Error() string {
	return e.what + " keeps changing, so nothing was touched: try again when it is at rest"
}

var (
	errStagedConflict = errors.New("the change overlaps your staged lines")
	errGone           = errors.New("the commit that the task started from is gone")
)

func inTheWay(path string) error {
	return fmt.Errorf("your uncommitted or ignored %s is in the way of the change: move it and try again", path)
}

// diskFull also knows the ways in which git says so. It gives no reason when a ref's new lock takes no bytes.
func diskFull(err error) bool {
	text := strings.ToLower(fmt.Sprint(err))
	return errors.Is(err, syscall.ENOSPC) || strings.Contains(text, "no space left on device") || strings.Contains(text, "out of diskspace") ||
		strings.Contains(text, "couldn't write '") && strings.Contains(text, ".lock'")
}

// list names the first few paths.
func list(paths []string) string {
	const most = 10
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}
