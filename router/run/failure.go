package run

import (
	"fmt"
	"time"
)

// Cause sorts failures by what to do next.
type Cause string

// The causes of a failure. Any other error from a Run is the task's own.
const (
	// Login needs the user to sign in or fix a key.
	Login Cause = "login"
	// Quota is an empty quota or balance, or a rate limit that does not clear.
	Quota Cause = "quota"
	// Transient is the vendor's or the network's fault.
	Transient Cause = "transient"
	// Limit is a cap on turns, money or time.
	Limit Cause = "limit"
)

// Failure is a run that ended for a known cause.
type Failure struct {
	Cause   Cause
	Message string
	// ResetAt is zero when the vendor does not say.
	ResetAt time.Time
}

func (f *Failure) Error() string { return f.Message }

// TurnLimit is the failure of a run that has used up its turns, whether the harness or the router noticed.
func TurnLimit(turns int) error {
	return &Failure{Cause: Limit, Message: fmt.Sprintf("the limit of %d turns was reached; `troika resume` goes on from there", turns)}
}
