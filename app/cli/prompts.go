package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"troika/app/api"
	"troika/router"
	"troika/router/approval"
	"troika/router/task"
)

// longestInlineDiff is how many lines of a change are shown in the review, before it points to `troika diff`.
const longestInlineDiff = 300

// askApproval asks the task's pending request. goOn is false when the person has gone.
func (f *follower) askApproval(ctx context.Context) (goOn bool, err error) {
	request := *f.task.Approval
	f.printApproval(f.task)
	asking, cancel := context.WithCancel(ctx)
	defer cancel()
	go func(ref router.Ref, after int64) {
		if f.settledElsewhere(asking, ref, request.ID, after) {
			cancel()
		}
	}(f.ref(), f.cursor)

	answer, ok := f.readAnswer(asking, request)
	if !ok {
		return asking.Err() != nil, nil
	}
	if _, err = api.Call(ctx, f.client, api.Answer, answer); err != nil && router.CodeOf(err) != api.Unreachable && ctx.Err() == nil {
		f.say(yellow, err.Error())
		return true, nil
	}
	if err == nil {
		_ = os.Remove(f.planFile()) // it is there only if a plan was edited
	}
	return true, err
}

// settledElsewhere blocks until the request is no longer the task's pending one.
func (a *app) settledElsewhere(ctx context.Context, ref router.Ref, request string, after int64) bool {
	for {
		news, err := api.Call(ctx, a.client, api.Watch, router.WatchRequest{After: after, Task: task.ID(ref.ID), Alone: true})
		if err != nil {
			return ctx.Err() == nil
		}
		after = news.Cursor
		if current, err := api.Call(ctx, a.client, api.Show, ref); err == nil && (current.Approval == nil || current.Approval.ID != request) {
			return true
		}
	}
}

func (f *follower) readAnswer(ctx context.Context, request task.Approval) (answer router.AnswerRequest, ok bool) {
	answer.ID = request.ID
	if request.Kind == approval.Question {
		answer.Text, ok = f.askText(ctx, "Your answer (none declines) ›")
		if number, err := strconv.Atoi(answer.Text); err == nil && number >= 1 && number <= len(request.Options) {
			answer.Text = request.Options[number-1]
		}
		answer.Allow = answer.Text != ""
		return answer, ok
	}
	always, sandboxed := "always "+oneLine(strings.Join(request.Always, ", ")), "sandboxed commands for this task"
	choices := []string{"yes", "no"}
	if len(request.Always) > 0 {
		choices = append(choices, always)
	}
	if request.Sandboxed {
		choices = append(choices, sandboxed)
	}
	if request.Kind == approval.Plan {
		choices = append(choices, "edit")
	}
	choice, ok := f.choose(ctx, "Allow?", choices...)
	if choice == "edit" {
		answer.Allow = true
		answer.Text, ok = f.editPlan(ctx, request.Detail)
		return answer, ok
	}
	answer.Allow, answer.Scope = ok && choice != "no", map[string]router.Scope{always: router.Always, sandboxed: router.Sandboxed}[choice]
	if choice == "no" {
		answer.Text, ok = f.askText(ctx, "Why, or what to do instead (optional) ›")
	}
	return answer, ok
}

func (f *follower) planFile() string {
	return filepath.Join(f.home.Data, "plan-"+short(f.task.Approval.ID)+".yaml")
}

// editPlan puts a plan in a file, and reads it back when the person says that they are done.
func (f *follower) editPlan(ctx context.Context, plan string) (edited string, ok bool) {
	file := f.planFile()
	// An edit that was refused is still there, to be mended.
	if _, err := os.Stat(file); err != nil {
		_ = os.WriteFile(file, []byte(plan), 0o600) // reading it back reports the trouble
	}
	for {
		if _, ok := f.ask(ctx, "Edit "+file+", save it, then press Enter ›"); !ok {
			return "", false
		}
		edited, err := readEditedPlan(file)
		if err == nil {
			return edited, true
		}
		f.say(red, err.Error())
	}
}

// offerReview shows a resting task's change and does what the person chooses.
// goOn says that the task is under way again.
func (f *follower) offerReview(ctx context.Context) (goOn bool, err error) {
	choices := map[task.State][]string{
		task.Review:   {"land", "reply", "discard", "quit"},
		task.Conflict: {"hand the conflict back", "discard", "quit"},
	}[f.task.State]
	if f.task.State == task.Failed && f.task.Change.Files > 0 {
		choices = []string{"try another", "reply", "land anyway", "discard", "quit"}
	}
	if choices == nil {
		return false, nil
	}
	if f.task.State != task.Conflict {
		f.println("")
		if err := f.printPatch(ctx, f.console, router.ChangesRequest{Ref: f.ref()}, longestInlineDiff); err != nil {
			return false, err
		}
	}
	f.println("")
	f.printStanding(f.unsaid(f.task))
	for {
		choice, _ := f.choose(ctx, "What now?", choices...)
		after, err := f.act(ctx, choice)
		if refusal, ok := errors.AsType[*router.Error](err); ok && refusal.Code != api.Unreachable {
			f.say(red, refusal.Message)
			// A hook or another client may have changed the task, and then it is reviewed anew.
			if now, err := look(ctx, f.app, api.Show, f.ref()); err != nil || now.Revision != f.task.Revision || now.State != f.task.State {
				return true, err
			}
			continue
		}
		f.reviewed = after.ID == ""
		return after.State.Live() || after.State == task.Conflict, err
	}
}

func (f *follower) act(ctx context.Context, choice string) (task.Task, error) {
	order := router.Order{Ref: f.ref()}
	switch choice {
	case "land", "land anyway":
		f.setStatus("landing")
		return api.Call(ctx, f.client, api.Land, router.LandRequest{Ref: f.ref(), Revision: f.task.Revision, Anyway: choice != "land"})
	case "reply":
		if text, ok := f.askText(ctx, "What should change? ›"); ok {
			return api.Call(ctx, f.client, api.Reply, router.ReplyRequest{Order: order, Text: text})
		}
	case "discard":
		return api.Call(ctx, f.client, api.Discard, f.ref())
	case "try another":
		return api.Call(ctx, f.client, api.Retry, router.RetryRequest{Order: order})
	case "hand the conflict back":
		return api.Call(ctx, f.client, api.Resolve, order)
	}
	return task.Task{}, nil
}
