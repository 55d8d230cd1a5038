package chat

import (
	"context"
	"path/filepath"
	"slices"

	"troika/router"
	"troika/router/approval"
	"troika/router/task"
	"troika/worktree"
)

// verb is what an action does. Its values are stored.
type verb string

const (
	allow   verb = "allow"
	deny    verb = "deny"
	answer  verb = "answer"
	start   verb = "start"
	reply   verb = "reply"
	cancel  verb = "cancel"
	resume  verb = "resume"
	retry   verb = "retry"
	resolve verb = "resolve"
	land    verb = "land"
	discard verb = "discard"
	undo    verb = "undo"
	accept  verb = "accept"

	pickRepo  verb = "pick_repo"
	showTask  verb = "show_task"
	showTrust verb = "show_trust"
	showList  verb = "show_list"
	showRepos verb = "show_repos"
	showHelp  verb = "show_help"
	echo      verb = "echo"
)

// action is one thing that the owner can have done, tied to exactly what they were shown.
type action struct {
	Verb     verb              `json:"verb"`
	Task     task.ID           `json:"task,omitempty"`
	Request  string            `json:"request,omitempty"`
	Scope    router.Scope      `json:"scope,omitempty"`
	Revision worktree.Revision `json:"revision,omitempty"`
	State    task.State        `json:"state,omitempty"`
	Anyway   bool              `json:"anyway,omitempty"`
	Text     string            `json:"text,omitempty"`
	Repo     string            `json:"repo,omitempty"`
	// Offset is where a page starts. Digest names the config to trust, and Then waits for that.
	Offset int     `json:"offset,omitempty"`
	Digest string  `json:"digest,omitempty"`
	Then   *action `json:"then,omitempty"`
}

func (a action) needsWords() bool { return a.Text == "" && (a.Verb == answer || a.Verb == reply) }

func (a action) takesWords() bool {
	return a.needsWords() || a.Text == "" && (a.Verb == deny || a.Verb == land)
}

// repeatable holds where a second go is harmless, or the router refuses it with more to say.
func (a action) repeatable() bool {
	return a.Request != "" || slices.Contains([]verb{cancel, resume, retry, resolve, undo, pickRepo, showTask, showTrust, echo}, a.Verb)
}

func (c *conversation) refuse(why phrase, args ...any) Outcome {
	return Outcome{Text: c.say(why, args...), Failed: true}
}

func (c *conversation) failure(err error) Outcome { return c.refuse(notDone, err) }

// present sends a card as the whole outcome.
func (c *conversation) present(card Card, err error) Outcome {
	if err != nil {
		return c.failure(err)
	}
	c.tell(card)
	return Outcome{}
}

func (c *conversation) perform(ctx context.Context, a action) Outcome {
	switch a.Verb {
	case showHelp:
		return c.present(c.helpCard(), nil)
	case showList:
		return c.present(c.listCard(ctx))
	case showRepos:
		return c.present(c.reposCard(ctx))
	case echo:
		return Outcome{Text: c.say(didTest)}
	case pickRepo:
		return c.pick(ctx, a.Repo)
	case showTrust:
		repo, err := c.service.Repository(ctx, c.caller(), router.RepoRequest{Repo: a.Repo})
		return c.present(c.trustCard(repo.Trust, a), err)
	case accept:
		if _, err := c.service.Trust(ctx, c.caller(), router.TrustRequest{Repo: a.Repo, Digest: a.Digest}); err != nil {
			return c.failure(err)
		}
		return c.perform(ctx, *a.Then)
	case start:
		return c.start(ctx, a)
	case allow, deny, answer:
		return c.settle(ctx, a)
	}
	t, err := c.show(ctx, a.Task)
	if err != nil {
		return c.failure(err)
	}
	if a.Verb == showTask {
		return c.open(ctx, t, a)
	}
	return c.steer(ctx, t, a)
}

// open shows a task, or a further page of what a card showed if that still stands.
func (c *conversation) open(ctx context.Context, t task.Task, a action) Outcome {
	switch {
	case a.Request != "" && (t.Approval == nil || t.Approval.ID != a.Request):
		return c.present(c.settledCard(t, c.settled(a.Request)), nil)
	case t.Approval != nil && a.Revision == "":
		return c.present(c.requestCard(t, a.Offset), nil)
	case a.Revision != t.Revision:
		a.Offset = 0
	}
	if t.State.Live() {
		c.follow(t.ID, false)
	}
	return c.present(c.taskCard(ctx, t, a.Offset), nil)
}

func (c *conversation) settle(ctx context.Context, a action) Outcome {
	t, err := c.service.Answer(ctx, c.caller(), router.AnswerRequest{
		Ref: router.Ref{ID: a.Request}, Answer: approval.Answer{Allow: a.Verb != deny, Text: a.Text}, Scope: a.Scope,
	})
	if router.CodeOf(err) == router.Stale {
		return Outcome{Text: c.settledCard(t, c.settled(a.Request)).Title, Failed: true}
	} else if err != nil {
		return c.failure(err)
	}
	c.follow(t.ID, false)
	return Outcome{Text: c.say(map[verb]phrase{allow: didAllow, deny: didDeny, answer: didAnswer}[a.Verb])}
}

// steer acts on a task, unless its work or its state is no longer what the card showed.
func (c *conversation) steer(ctx context.Context, t task.Task, a action) Outcome {
	if a.Revision != "" && a.Revision != t.Revision && a.Verb != reply || a.State != "" && a.State != t.State {
		return c.refuse(workChanged)
	}
	c.follow(t.ID, false)
	caller, order, repo := c.caller(), router.Order{Ref: router.Ref{ID: string(t.ID)}}, t.Repo
	var err error
	switch a.Verb {
	case reply:
		t, err = c.service.Reply(ctx, caller, router.ReplyRequest{Order: order, Text: a.Text})
	case cancel:
		t, err = c.service.Cancel(ctx, caller, order.Ref)
	case resume:
		t, err = c.service.Resume(ctx, caller, order)
	case retry:
		t, err = c.service.Retry(ctx, caller, router.RetryRequest{Order: order})
	case resolve:
		t, err = c.service.Resolve(ctx, caller, order)
	case land:
		t, err = c.service.Land(ctx, caller, router.LandRequest{Ref: order.Ref, Revision: a.Revision, Message: a.Text, Anyway: a.Anyway})
	case discard:
		t, err = c.service.Discard(ctx, caller, order.Ref)
	case undo:
		t, err = c.service.Undo(ctx, caller, order.Ref)
	}
	if err != nil {
		return c.stumble(ctx, repo, a, err)
	}
	if a.Verb == reply {
		return Outcome{Text: c.say(didReply)}
	}
	name, _ := look(t.State)
	return Outcome{Text: c.say(name), told: !t.State.Live()}
}

// stumble reports a failed action, or asks about the config that stands in its way.
func (c *conversation) stumble(ctx context.Context, repo string, a action, err error) Outcome {
	if router.CodeOf(err) != router.Untrusted {
		return c.failure(err)
	}
	return c.perform(ctx, action{Verb: showTrust, Repo: repo, Then: &a})
}

// start sends a task to the repository that was picked for it, or else to the last used.
func (c *conversation) start(ctx context.Context, a action) Outcome {
	if a.Repo == "" {
		picked, err := Recall[string](c.memory, "repo")
		c.check(err)
		used, err := c.service.Repositories(ctx, c.caller(), struct{}{})
		c.check(err)
		switch {
		case picked != "":
			a.Repo = picked
		case len(used) > 0:
			a.Repo = used[0]
		default:
			if a.Repo, err = c.rootOf(ctx, c.hub.lastCaller().Dir); err != nil {
				return c.refuse(noRepo)
			}
		}
	}
	t, err := c.service.Submit(ctx, c.caller(), router.Submission{Repo: a.Repo, Text: a.Text})
	if err != nil {
		return c.stumble(ctx, a.Repo, a, err)
	}
	c.check(c.memory.forget("repo"))
	c.follow(t.ID, true)
	return Outcome{}
}

// pick chooses the next task's repository by its path, or by the name of one that was used.
func (c *conversation) pick(ctx context.Context, name string) Outcome {
	used, err := c.service.Repositories(ctx, c.caller(), struct{}{})
	c.check(err)
	if i := slices.IndexFunc(used, func(root string) bool { return filepath.Base(root) == name }); i >= 0 {
		name = used[i]
	} else if name = c.env.ExpandHome(name); !filepath.IsAbs(name) {
		name = filepath.Join(c.env.Home(), name)
	}
	root, err := c.rootOf(ctx, name)
	if err == nil {
		err = c.memory.Keep("repo", root)
	}
	if err != nil {
		return c.failure(err)
	}
	return Outcome{Text: c.say(didPick, root)}
}

func (c *conversation) rootOf(ctx context.Context, dir string) (string, error) {
	repo, err := c.service.Repository(ctx, c.caller(), router.RepoRequest{Repo: dir})
	return repo.Root, err
}
