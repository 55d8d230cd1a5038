package route

import (
	"context"
	"time"

	"troika/router/config"
	"troika/router/cost"
)

// String writes the pair as adapter/model, or the adapter alone.
func (p Pair) String() string {
	if p.Adapter == "" || p.Model == "" {
		return p.Adapter + p.Model
	}
	return p.Adapter + "/" + p.Model
}

// Arm is a pair that the router may consider, with what the caller knows of it.
type Arm struct {
	Pair
	// RealModel is the model in effect when Model is an alias.
	RealModel string
	Vendor    string
	Billing   cost.Billing
	Quota     *cost.Quota
	// ListUSD is the known mean cost of a task. Nil estimates it from the price table.
	ListUSD *float64
	// Images says that the harness takes images.
	Images bool
	// Excluded is a hard limit that the caller found, in words that name the next step.
	Excluded string
	// Untested keeps the arm for tasks that a rule or the user sends there.
	Untested bool
	// NeedsConsent makes the arm yield to an equal that needs none.
	NeedsConsent bool
}

func (a Arm) model() string {
	if a.RealModel != "" {
		return a.RealModel
	}
	return a.Model
}

// Request is a task to route, or its next attempt.
type Request struct {
	Text   string
	Tags   []string
	Repo   string
	Images bool
	// Root is the checkout's path. A path below it in Text is read from there.
	Root string
	// Files lists the repository's files, with forward slashes. It is called at most
	// once, and only when the answer matters. Files and ReadFile may be nil.
	Files    func() []string
	ReadFile func(name string) []byte
	// Fingerprint, when given, is the one from an earlier decision on the same task.
	Fingerprint *Fingerprint

	Config *config.Config
	// Arms are in order of preference, which settles ties.
	Arms []Arm
	// Pin is the user's choice. Either part may be empty, and the model need not be among the arms.
	Pin Pair
	// BudgetUSD and Deadline are what the task has left.
	BudgetUSD *float64
	Deadline  time.Duration
	// BudgetYields says that BudgetUSD is only the default, which a rule's budget replaces.
	BudgetYields bool
	// Checks says that something will test the work, and CheckTime how long that takes.
	Checks    bool
	CheckTime time.Duration
	// Tried lists the pairs that have had this task.
	Tried []Pair
	// AttemptsLeft counts the attempt being decided. Zero leaves it to max_attempts.
	AttemptsLeft int
	// Classify picks among options that are too close to call. Nil turns it off.
	Classify func(ctx context.Context, text string, options []Pair) (Pair, error)
	// NoPriors leaves out the shipped matrix, so that only prices and history count.
	NoPriors bool
	Now      time.Time
	// Seed sets how boldly this decision explores. The same inputs give the same decision.
	Seed uint64
}
