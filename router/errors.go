package router

import (
	"errors"
	"fmt"
	"log/slog"

	"troika/router/config"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

// Code sorts errors for clients. It is stable; messages are not.
type Code string

// The codes of an error.
const (
	// Invalid is bad usage: the command could never work as given.
	Invalid   Code = "invalid"
	BadConfig Code = "config"
	Untrusted Code = "untrusted"
	NotFound  Code = "not_found"
	// NoHarness means that nothing can take the task.
	NoHarness Code = "no_harness"
	// Stale means that the task or request has moved on since the client saw it.
	Stale Code = "stale"
	// Unchecked is a landing that `anyway` would allow.
	Unchecked Code = "unchecked"
	Refused   Code = "refused"
)

// Error is a failed command, as a client sees it.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an error with a code.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// CodeOf returns the code for any error.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	switch {
	case is[*config.Error](err):
		return BadConfig
	case is[*store.StateError](err):
		return Stale
	case errors.Is(err, store.ErrNotFound):
		return NotFound
	case errors.Is(err, worktree.ErrNotRepository), errors.Is(err, worktree.ErrNoCheckout), errors.Is(err, worktree.ErrNoCommits):
		return Invalid
	}
	return Refused
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// Why a job ends, where no harness is at fault.
var (
	errCancelled    = errors.New("cancelled")
	errInterrupted  = errors.New("the engine stopped while the task was under way; `troika resume` continues it")
	errChecksFailed = errors.New("the checks failed")
)

func limitReached(format string, args ...any) error {
	return &run.Failure{Cause: run.Limit, Message: fmt.Sprintf(format, args...)}
}

func causeOf(err error) run.Cause {
	if failure, ok := errors.AsType[*run.Failure](err); ok {
		return failure.Cause
	}
	if is[unfilled](err) {
		return run.Login
	}
	return ""
}

func logFailure(doing string, id task.ID, err error) {
	if err != nil {
		slog.Error(doing, "task", id, "error", err)
	}
}
