package harness

import (
	"cmp"
	"context"
	"fmt"

	"troika/router/approval"
	"troika/router/config"
	"troika/router/run"
)

// Courier is what the adapters share that only carry a message to a program outside Troika.
type Courier struct {
	Settings config.Adapter
	Known    run.Profile
}

// NewCourier describes such an adapter. stable is whether it keeps one tree when its settings do not say.
func NewCourier(name string, settings config.Adapter, stable bool) Courier {
	return Courier{settings, run.Profile{
		Name: name, Title: name, Vendor: settings.Vendor, Billing: settings.Billing, Models: settings.Models,
		Outside: true, StableTree: *cmp.Or(settings.StableTree, &stable),
	}}
}

// Profile describes the adapter.
func (c *Courier) Profile() run.Profile { return c.Known }

// Probe sends nothing: any message might start a task.
func (c *Courier) Probe(context.Context, run.Launcher) run.Health { return run.Health{} }

// Message is the template of what the program is told.
func (c *Courier) Message() string { return cmp.Or(c.Settings.Message, "{{POINTER}}") }

// Expand fills in the setting under key.
func (c *Courier) Expand(request run.Request, key, template string) (string, error) {
	text, err := request.Expand(template)
	if err != nil {
		return "", fmt.Errorf("adapters.%s.%s: %w", c.Known.Name, key, err)
	}
	return text, nil
}

// AskToSend returns nil once the task may be sent. how says by what means, as in "by a post to example.com".
func (c *Courier) AskToSend(ctx context.Context, request run.Request, host run.Host, how string) error {
	answer, err := host.Ask(ctx, approval.Request{
		Kind: approval.Dispatch, Tool: c.Known.Name,
		Detail: fmt.Sprintf("Hand this task to %s %s? It is to work in %s.", c.Known.Title, how, request.Tree),
		Reason: fmt.Sprintf("It runs outside Troika's sandbox, may ask you nothing, and cannot be stopped from here. `unattended: true` on %s skips this question.", c.Known.Name),
	})
	if err == nil && !answer.Allow {
		return fmt.Errorf("you declined to hand this to %s, so nothing was sent; `troika resume` asks again, and `troika retry` tries another pair", c.Known.Title)
	}
	return err
}
