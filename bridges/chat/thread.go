package chat

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"troika/router/task"
)

// editableFor is how long a service lets a card be changed, and so how long a resting task is followed.
const editableFor = 14 * 24 * time.Hour

// post is one message, from before it is sent until it needs no more edits.
// It is a note, a request's card, or else a task's card.
type post struct {
	Key  string    `json:"key"`
	Made time.Time `json:"made"`
	// Note is the card of an answer to the owner. An Aside goes only with another message.
	Note  *Card `json:"note,omitempty"`
	Aside bool  `json:"aside,omitempty"`
	// Request is the id of the request that it asks. News is what a task's card announces, if anything.
	Request string `json:"request,omitempty"`
	News    string `json:"news,omitempty"`
	// Closed says that the request is settled, or that a later card speaks for the task.
	Closed bool `json:"closed,omitempty"`

	// Numbers maps each choice's digest to its number.
	Numbers map[string]int `json:"numbers"`
	// Tried is set before a send, and Sent after it. Message is its id while it can be edited.
	Tried   bool   `json:"tried,omitempty"`
	Sent    bool   `json:"sent,omitempty"`
	Message string `json:"message,omitempty"`
	// Shown is the digest of the card as the chat has it.
	Shown       string `json:"shown,omitempty"`
	Attached    bool   `json:"attached,omitempty"`
	Bare        bool   `json:"bare,omitempty"`
	Unconfirmed bool   `json:"unconfirmed,omitempty"`

	// stale says that the task changed since the card was last compared. card is kept until it is sent.
	stale  bool
	card   *Card
	edited time.Time
	// delivered, if set, is told how the first try went.
	delivered chan error
}

func newPost() *post { return &post{Key: rand.Text(), Made: time.Now(), Numbers: map[string]int{}} }

// thread is what one chat has been told of one task. A plan's leaves have none.
type thread struct {
	Task task.ID `json:"task"`
	// Followed says that the task was sent or steered from this chat.
	Followed bool    `json:"followed,omitempty"`
	Posts    []*post `json:"posts"`

	// now is the task as it was last read, and kept the digest of what is stored.
	now  task.Task
	kept string
}

// needsPerson lists the states in which any task, wherever it was sent from, comes to the phone.
var needsPerson = []task.State{task.Waiting, task.Review, task.Conflict, task.Failed}

func (th *thread) add(request, news string) {
	p := newPost()
	p.Request, p.News = request, news
	th.Posts = append(th.Posts, p)
}

// card returns the post that speaks for the task, or nil.
func (th *thread) card() *post {
	if i := slices.IndexFunc(th.Posts, func(p *post) bool { return p.Request == "" && !p.Closed }); i >= 0 {
		return th.Posts[i]
	}
	return nil
}

// plan brings a thread's posts in line with its task. An edit does not ring the
// phone, so each request and each result is a new post; all else is edited in place.
func (r *courier) plan(th *thread, announce bool) {
	t, pending, asked := th.now, "", false
	if t.Approval != nil {
		pending = t.Approval.ID
	}
	card, news := th.card(), r.news(th)
	switch {
	case card != nil && card.News == news:
	case news != "":
		if card != nil {
			card.Closed = true
		}
		th.add("", news)
	case card == nil:
		if announce && t.State.Live() {
			th.add("", "")
		}
	case r.editor != nil && card.Tried:
		card.News = ""
	default:
		card.Closed = true
	}
	for _, p := range th.Posts {
		p.stale, p.card = true, nil
		if p.Request != "" {
			p.Closed, asked = p.Request != pending, asked || p.Request == pending
		}
	}
	if pending != "" && !asked {
		th.add(pending, "")
	}
	th.Posts = slices.DeleteFunc(th.Posts, func(p *post) bool {
		if p.Closed && p.Sent && r.editor == nil {
			r.mention(th, p)
		}
		return p.Closed && p.Message == ""
	})
}

// news names the result that a task has to announce, and is empty when it has none.
func (r *courier) news(th *thread) string {
	t := th.now
	// The working time tells two results apart that a follow-up came between.
	news := fmt.Sprint(t.State, "/", t.Revision, "/", t.WorkedMS)
	switch t.State {
	case task.Review, task.Conflict, task.Failed, task.Interrupted:
	case task.Answered:
		if !th.Followed {
			return ""
		}
	case task.Landed, task.Discarded, task.Cancelled:
		card := th.card()
		ownCard := r.editor == nil || card != nil && (card.News == news || card.Sent && card.Message == "")
		if !th.Followed || !ownCard || r.quietFor() > 0 {
			return ""
		}
	default:
		return ""
	}
	return news
}

// mention says, where a card cannot be edited, that it was dealt with elsewhere.
func (r *courier) mention(th *thread, closed *post) {
	card := r.heading(th.now)
	if closed.Request != "" {
		request := r.settled(closed.Request)
		if card = r.settledCard(th.now, request); request.Via == r.provider.Name {
			return
		}
	} else if closed.News == "" || th.card() != nil || th.now.State.Live() {
		return
	}
	note := r.newNote(card)
	note.Aside = true
	// Not by mail: it must be here in time to go with what the same change brings.
	r.notes = append(r.notes, note)
	r.keep(parcel{post: note})
}

// over reports whether a thread has nothing left to say or to remember.
func (th *thread) over() bool {
	if th.now.State.Live() {
		return false
	}
	if time.Since(th.now.Updated) > editableFor {
		return true
	}
	finished := th.now.State == task.Landed || th.now.State == task.Discarded
	return !slices.ContainsFunc(th.Posts, func(p *post) bool { return !finished || !p.Sent || p.stale && p.Message != "" })
}
