package run

import "context"

// Unconfirmed is the error of an Outside harness whose message may have arrived,
// or still may. The router waits for the result, and does not send it again.
type Unconfirmed struct {
	Message string
	// ByHand says that Message asks a person to finish the sending.
	ByHand bool
}

func (u *Unconfirmed) Error() string { return u.Message }

// Guided is an Outside harness that a person must set up once.
type Guided interface {
	// Setup says what to do. Of request, only Tree, Env, Expand and Conceal are set.
	// Given the ticket of an earlier answer, it waits until that sign-in is done.
	Setup(ctx context.Context, request Request, ticket string) (Guide, error)
}

// Guide is what a person has to do before the first task.
type Guide struct {
	// Folder is the stable tree, if there is one.
	Folder string   `json:"folder,omitempty"`
	Steps  []string `json:"steps"`
	// Link is a page to sign in at, and Ticket names that sign-in.
	Link   string `json:"link,omitempty"`
	Ticket string `json:"ticket,omitempty"`
}
