package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"troika/bridges/harness"
	"troika/router/run"
)

// authRequired is the protocol's error code for a missing login.
const authRequired = -32000

// conversation is one Run against a started agent.
type conversation struct {
	*Launch
	dialect Dialect
	link    *link
	account *account
	// running ends when the run is being stopped, for whatever cause.
	running context.Context
	// asking is read-held while a person is being asked, so that the run can wait for that.
	asking sync.RWMutex

	mu       sync.Mutex
	timeline timeline
	offer    offer
	memory   memory
	// prompting is false while a loaded session replays its history.
	prompting bool
	// denials are notes that the agent has not been told yet.
	denials []string
}

func converse(ctx context.Context, dialect Dialect, launch *Launch) (string, error) {
	child, err := harness.Start(ctx, launch.Host, launch.Profile.Title, launch.Command)
	if err != nil {
		return "", err
	}
	running, stop := context.WithCancelCause(ctx)
	c := &conversation{Launch: launch, dialect: dialect, running: running, account: &account{launch: launch, stop: stop, answered: make(chan struct{}, 1)}}
	c.timeline = timeline{host: launch.Host, calls: map[string]*toolCall{}, denied: map[string]bool{}, tree: launch.Tree}
	c.connect(child)
	var following sync.WaitGroup
	following.Go(func() { c.account.follow(running) })

	err = c.talk()
	err = cmp.Or(context.Cause(running), err) // some agents end a cancelled turn as if it had gone well
	stop(nil)
	child.CloseAfter(c.link.drained)
	following.Wait()
	c.asking.Lock()
	defer c.asking.Unlock()
	c.timeline.flush()
	c.account.catchUp()
	if err != nil {
		c.timeline.answer = ""
	}
	c.remember()
	if errors.Is(err, errHungUp) {
		return "", child.Died()
	}
	return c.timeline.answer, c.explain(err)
}

func (c *conversation) talk() error {
	if err := c.open(); err != nil {
		return err
	}
	prompt, err := c.firstPrompt()
	for err == nil && prompt != nil {
		if err = c.prompt(prompt); c.running.Err() == nil && c.account.retryLogin(err) {
			err = nil
			if c.account.turns() > 0 {
				prompt = []sdk.ContentBlock{sdk.TextBlock("Go on.")}
			}
		} else {
			prompt = c.afterDenial()
		}
	}
	return err
}

func (c *conversation) firstPrompt() ([]sdk.ContentBlock, error) {
	prompt := []sdk.ContentBlock{sdk.TextBlock(harness.AsWords(c.memory.Recap + c.Prompt))}
	if len(c.Images) > 0 && !c.offer.AgentCapabilities.PromptCapabilities.Image {
		return nil, fmt.Errorf("%s takes no images: leave them out, or use another adapter", c.Profile.Title)
	}
	for _, path := range c.Images {
		mediaType, data, err := harness.Image(path)
		if err != nil {
			return nil, err
		}
		prompt = append(prompt, sdk.ImageBlock(data, mediaType))
	}
	return prompt, nil
}

// afterDenial is the prompt for an agent that took a denial for the end of its task, or nil.
func (c *conversation) afterDenial() []sdk.ContentBlock {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timeline.flush()
	notes := c.denials
	if c.denials = nil; len(notes) == 0 || c.timeline.answer != "" {
		return nil
	}
	return []sdk.ContentBlock{sdk.TextBlock(strings.Join(notes, "\n") + "\nGo on with the task another way, or say why you cannot.")}
}

// prompt runs one turn of the protocol. A stopped run gets a moment to end its
// commands and save its session.
func (c *conversation) prompt(prompt []sdk.ContentBlock) error {
	c.mu.Lock()
	c.prompting = true
	session := sdk.SessionId(c.memory.Session)
	c.mu.Unlock()
	waiting, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	defer context.AfterFunc(c.running, func() {
		time.AfterFunc(harness.Grace, giveUp)
		_ = c.link.SendNotification(waiting, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: session})
	})()
	response, err := request[sdk.PromptResponse](waiting, c.link, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: session, Prompt: prompt})
	if response.Usage != nil {
		c.account.reported(protocolTokens(response.Usage), 0)
	}
	switch err = cmp.Or(c.account.gaveUp(), c.explain(err)); {
	case err != nil:
		return err
	case response.StopReason == sdk.StopReasonEndTurn:
		return nil
	case response.StopReason == sdk.StopReasonMaxTurnRequests:
		return harness.Explain(c.Profile.Title, &run.Failure{Cause: run.Limit, Message: "its own cap on turns"})
	case response.StopReason == sdk.StopReasonCancelled && c.running.Err() == nil && c.hasDenials():
		return nil
	}
	return fmt.Errorf("%s stopped early (%s)", c.Profile.Title, strings.ReplaceAll(string(response.StopReason), "_", " "))
}

func (c *conversation) hasDenials() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.denials) > 0
}

// explain sorts an error that the agent answered with.
func (c *conversation) explain(err error) error {
	remote, ok := errors.AsType[*sdk.RequestError](err)
	if !ok {
		return err
	}
	var data struct {
		Code, Details string
		Status        int
	}
	_ = json.Unmarshal(remote.Data, &data) // each agent has its own shape, or none
	switch {
	case data.Code == "loop.max_steps_exceeded":
		return run.TurnLimit(c.MaxTurns)
	case remote.Code == authRequired:
		data.Status = http.StatusUnauthorized
	case remote.Code > 0:
		data.Status = remote.Code // Gemini CLI answers with the HTTP status
	}
	return harness.Failed(c.Profile.Title, data.Status, strings.Join([]string{remote.Message, data.Details, data.Code}, " "))
}
