package chat

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"troika/router"
	"troika/router/task"
)

const (
	// QuietFor is how long the phone stays quiet after the user was last active at the window.
	QuietFor = 45 * time.Second
	// rememberFor is far longer than any service goes on redelivering.
	rememberFor = 30 * 24 * time.Hour
	// noteLife is how long an unsent answer is worth sending.
	noteLife = 24 * time.Hour
	never    = 24 * time.Hour
)

// courier keeps a chat in step with the tasks. It alone touches the threads and
// the outbox, and looks again after each call, so that nothing stale is sent.
type courier struct {
	*conversation
	cursor  int64
	threads map[task.ID]*thread
	notes   []*post
	heard   time.Time
	tidied  time.Time
	// notBefore is the earliest time for the next call, and failures counts those that failed in a row.
	notBefore time.Time
	failures  int
}

func (c *conversation) newCourier(ctx context.Context) (*courier, error) {
	r := &courier{conversation: c, threads: map[task.ID]*thread{}}
	threads, threadsErr := recallAll[*thread](c.memory, "thread/")
	notes, notesErr := recallAll[*post](c.memory, "note/")
	cursor, cursorErr := Recall[*int64](c.memory, "cursor")
	if err := errors.Join(threadsErr, notesErr, cursorErr); err != nil {
		return nil, err
	}
	for _, th := range threads {
		r.threads[th.Task] = th
	}
	slices.SortFunc(notes, func(a, b *post) int { return a.Made.Compare(b.Made) })
	r.notes = notes
	c.leave(func(m *mail) { m.refresh = true })
	if cursor != nil {
		r.cursor = *cursor
		return r, nil
	}
	// A new pairing starts with the requests that wait and the latest reviews, not with all of history.
	r.cursor, _ = c.service.Store().Cursor()
	for state, most := range map[task.State]int{task.Waiting: 100, task.Review: 3} {
		listing, err := c.service.List(ctx, c.caller(), router.ListRequest{All: true, States: []task.State{state}, Limit: most})
		if err != nil {
			return nil, err
		}
		for _, row := range listing.Tasks {
			r.save(r.threadOf(row.ID))
		}
	}
	return r, c.memory.Keep("cursor", r.cursor)
}

func (r *courier) run(ctx context.Context) {
	for ctx.Err() == nil {
		cursor, changed := r.service.Store().Cursor()
		r.collect(ctx, cursor)
		r.sweep()
		wait := r.deliver(ctx)
		if wait <= 0 {
			continue
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-r.rung:
		case <-time.After(wait):
		}
	}
}

func (r *courier) threadOf(id task.ID) *thread {
	if r.threads[id] == nil {
		r.threads[id] = &thread{Task: id}
	}
	return r.threads[id]
}

// collect takes in the mail, and plans anew for each task that changed up to cursor.
func (r *courier) collect(ctx context.Context, cursor int64) {
	r.mu.Lock()
	got := r.mail
	r.mail = mail{followed: map[task.ID]bool{}, heard: got.heard}
	r.mu.Unlock()
	r.notes = append(r.notes, got.notes...)
	if got.refresh {
		r.notBefore, r.failures = time.Time{}, 0
	}
	if got.heard != r.heard {
		r.heardFrom(got.heard)
	}

	changed := map[*thread]bool{}
	for id := range got.followed {
		r.threadOf(id).Followed = true
	}
	for id, th := range r.threads {
		if _, followed := got.followed[id]; followed || got.refresh {
			changed[th] = true
		}
	}
	rows, err := r.service.Store().Changed(r.cursor, cursor)
	for _, row := range rows {
		if r.threads[row.ID] != nil || row.Parent == "" && slices.Contains(needsPerson, row.State) {
			changed[r.threadOf(row.ID)] = true
		}
	}
	for th := range changed {
		t, err := r.show(ctx, th.Task)
		if !r.check(err) || t.Parent != "" || router.IsTrial(t) {
			r.drop(th)
			continue
		}
		th.now = t
		r.plan(th, got.followed[t.ID])
		r.save(th)
	}
	if r.check(err) && len(rows) > 0 {
		r.check(r.memory.Keep("cursor", cursor))
	}
	if err == nil {
		r.cursor = cursor
	}
}

// heardFrom takes the owner's writing as a sign that the way is open again.
func (r *courier) heardFrom(at time.Time) {
	if r.heard = at; r.failures > 1 {
		r.notBefore = time.Time{}
	}
	for p, th := range r.posts {
		if p.Unconfirmed && th != nil && (p.Request != "" || p.News != "") {
			p.Sent, p.Unconfirmed = false, false
		}
	}
	if r.failures == 0 {
		r.report(func(s *Status) { s.Failure = "" })
	}
}

// posts yields the notes, which have no thread, and then every thread's posts.
func (r *courier) posts(yield func(*post, *thread) bool) {
	for _, note := range r.notes {
		if !yield(note, nil) {
			return
		}
	}
	for th := range maps.Values(r.threads) {
		for _, p := range th.Posts {
			if !yield(p, th) {
				return
			}
		}
	}
}

func (r *courier) save(th *thread) {
	if now := digest(th); now != th.kept && r.check(r.memory.Keep("thread/"+string(th.Task), th)) {
		th.kept = now
	}
}

func (r *courier) drop(th *thread) {
	delete(r.threads, th.Task)
	r.check(r.memory.forget("thread/" + string(th.Task)))
}

// quietFor is how much longer the user counts as being at the window, and not at the phone.
func (r *courier) quietFor() time.Duration {
	present := r.hub.options.Present()
	if !present.After(r.heard) {
		return 0
	}
	return QuietFor - time.Since(present)
}

// sweep forgets what is finished, and once a day what is old.
func (r *courier) sweep() {
	r.notes = slices.DeleteFunc(r.notes, func(note *post) bool {
		return (note.Sent || time.Since(note.Made) > noteLife) && r.check(r.memory.forget("note/"+note.Key))
	})
	for _, th := range r.threads {
		if th.over() {
			r.drop(th)
		}
	}
	if time.Since(r.tidied) < never {
		return
	}
	r.tidied = time.Now()
	for _, prefix := range []string{"inbox/", "card/"} {
		records, err := recallAll[sentCard](r.memory, prefix) // both kinds have an id and a time
		r.check(err)
		for _, record := range records {
			if time.Since(record.At) > rememberFor {
				r.check(r.memory.forget(prefix + record.ID))
			}
		}
	}
}
