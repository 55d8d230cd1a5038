package router

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"troika/router/approval"
	"troika/router/artifact"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

// lookAgain is the pause before another try for a tree that is about to change hands.
const lookAgain = 100 * time.Millisecond

// Why a tree cannot be taken from its task yet.
var (
	errLentOut     = errors.New("a program outside Troika may still be working in the tree")
	errBeingLanded = errors.New("the tree's task is being landed")
)

// takeTurn waits until the adapter's stable tree, if it has one, is free for this
// attempt. No other attempt gets it until leave is called.
func (a *attempt) takeTurn(ctx context.Context) (leave func(), err error) {
	if !a.profile.StableTree {
		return func() {}, nil
	}
	for err == nil {
		var pass func()
		if pass, err = a.gates.Enter(ctx, "tree/"+a.profile.Name, 1, a.activity.queue); err != nil {
			break
		}
		var holder string
		if holder, err = a.vacate(); err == nil {
			return func() { a.tree = nil; pass() }, nil
		}
		// The holder may be resumed meanwhile, and then needs its turn.
		pass()
		if errors.Is(err, errLentOut) {
			err = a.awaitStop(ctx, ownerTask(holder), ownerAttempt(holder))
		} else if errors.Is(err, errBeingLanded) {
			a.activity.queue()
			time.Sleep(lookAgain)
			err = context.Cause(ctx)
		}
	}
	return nil, err
}

// vacate frees the stable tree of its last holder, and this attempt of any other tree.
func (a *attempt) vacate() (holder string, err error) {
	record, err := a.record()
	if err != nil || record.Private.Handovers[a.number].Open() {
		return "", err // the program is at work in the tree that the attempt has
	}
	own := owner(a.id, a.number)
	if holder, err = a.repo.StableOwner(a.profile.Name); err != nil || holder == own {
		return holder, err
	}
	for _, name := range []string{holder, own} {
		if name != "" && err == nil {
			err = a.evict(a.repo, name)
		}
	}
	return holder, err
}

// evict takes a tree from a task that may want its files again.
func (s *Service) evict(repo *worktree.Repo, name string) error {
	id, number := ownerTask(name), ownerAttempt(name)
	defer s.lock(id)()
	record, err := s.store.Get(id)
	if errors.Is(err, store.ErrNotFound) {
		return releaseTree(repo, name)
	} else if err != nil {
		return err
	}
	if record.Private.Resting != "" {
		return errBeingLanded
	}
	if editedOutside(record) {
		if err := s.saveLateWork(repo, record, number); err != nil {
			return err
		}
	}
	if err := s.freeTree(repo, record, name); err != nil || record.Attempt(number).Worktree == "" {
		return err
	}
	_, err = s.move(id, func(r *store.Record) { r.Attempt(number).Worktree = "" })
	return err
}

// leaveStableTree moves a task's work out of a stable tree before a person opens
// it: their editor would still be there when the next task comes. The caller holds the task's lock.
func (s *Service) leaveStableTree(repo *worktree.Repo, record *store.Record) (*store.Record, error) {
	name := owner(record.ID, record.Chosen)
	if holder, err := repo.StableOwner(record.Adapter); err != nil || holder != name {
		return record, err
	}
	if err := s.saveLateWork(repo, record, record.Chosen); err != nil {
		return nil, err
	}
	if err := s.freeTree(repo, record, name); err != nil && !errors.Is(err, errLentOut) {
		return nil, err
	}
	return s.store.Get(record.ID)
}

// freeTree releases a tree, unless a program outside Troika may still write to it.
// A result that came after its task stopped waiting is kept. The caller holds the task's lock.
func (s *Service) freeTree(repo *worktree.Repo, record *store.Record, name string) error {
	number := ownerAttempt(name)
	if handover := record.Private.Handovers[number]; handover.Open() {
		result := lateResult(record, number)
		if result == nil {
			return errLentOut
		}
		if err := s.saveLateWork(repo, record, number); err != nil {
			return err
		}
		said := s.event(record.ID, task.EventSaid, result.Summary)
		if _, err := s.move(record.ID, func(r *store.Record) {
			r.Attempt(number).Summary, r.Private.Delivered = said.Text, max(r.Private.Delivered, handover.FollowUps)
			closeHandover(r, number, result.Status == artifact.Success)
		}, s.event(record.ID, task.EventNoted, "Its result came late, with the status "+result.Status+".")); err != nil {
			return err
		}
	}
	if editedOutside(record) && number == record.Chosen {
		if err := s.saveLateWork(repo, record, number); err != nil {
			return err
		}
	}
	return releaseTree(repo, name)
}

func lateResult(record *store.Record, number int) *artifact.Result {
	return artifact.Peek(record.Attempt(number).Worktree, expectation(record.ID, record.Private.Handovers[number])).Result
}

// saveLateWork makes what is in an attempt's tree its work. What has landed stays as it was.
func (s *Service) saveLateWork(repo *worktree.Repo, record *store.Record, number int) error {
	if record.State == task.Landed {
		return nil
	}
	return s.saveLeftWork(context.Background(), repo, record.ID, number)
}

// awaitStop asks whether the program has stopped working on an attempt that no
// longer waits for it. It returns unasked if the result comes, or the wait is taken up again.
func (a *attempt) awaitStop(ctx context.Context, id task.ID, number int) error {
	own := id == a.id && number == a.number
	moot := func() bool {
		record, err := a.store.Get(id)
		return err != nil || !record.Private.Handovers[number].Open() || !own && awaited(record, number) || lateResult(record, number) != nil
	}
	if moot() {
		time.Sleep(lookAgain) // whoever is about to take the tree up gets to
		return context.Cause(ctx)
	}
	answer, err := a.askUnless(ctx, approval.Request{
		Kind: approval.Dispatch, Tool: "confirm it has stopped",
		Detail: fmt.Sprintf("%s gave no result for task %s and may still be working in the folder that is needed now. Has it stopped?", a.profile.Title, id),
		Reason: "Stop it in its own window or chat, then allow this. The earlier work is saved first.",
	}, moot)
	switch {
	case err != nil || answer == nil:
		return err
	case !answer.Allow:
		return fmt.Errorf("%s is still at work on task %s, so nothing was sent; once it has stopped, use `troika outside stopped %s` and try again", a.profile.Title, id, a.profile.Name)
	}
	_, err = a.confirmStop(a.repo, id, number, own)
	return err
}

// awaited reports whether an attempt is under way.
func awaited(record *store.Record, number int) bool {
	return record.State.Live() && record.Attempt(number).Outcome == ""
}

// confirmStop takes the user's word that the program has left an attempt's tree.
// It leaves alone one that is being waited for, unless the caller is that waiter.
func (s *Service) confirmStop(repo *worktree.Repo, id task.ID, number int, waiter bool) (bool, error) {
	defer s.lock(id)()
	record, err := s.store.Get(id)
	if err != nil || !record.Private.Handovers[number].Open() || !waiter && awaited(record, number) {
		return false, err
	}
	if err := s.saveLateWork(repo, record, number); err != nil {
		return false, err
	}
	_, err = s.move(id, func(r *store.Record) {
		delete(r.Private.Handovers, number)
		r.Notices = slices.DeleteFunc(r.Notices, func(notice string) bool { return strings.HasPrefix(notice, cannotStop) })
	}, s.event(id, task.EventNoted, "You confirmed that the program has stopped."))
	return err == nil, err
}
