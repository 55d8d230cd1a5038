package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"troika/bridges/harness"
	"troika/router/run"
)

// maxRecap bounds the history that is retold to an agent that cannot resume. The latest exchange comes on top.
const maxRecap = 32 << 10

// offer is what an agent says that it can do.
type offer struct {
	ProtocolVersion   int
	AgentCapabilities sdk.AgentCapabilities
	Meta              struct{ Steering struct{ Supported bool } } `json:"_meta"`
}

func (o offer) resumeMethod() string {
	switch {
	case o.AgentCapabilities.SessionCapabilities.Resume != nil:
		return sdk.AgentMethodSessionResume
	case o.AgentCapabilities.LoadSession:
		return sdk.AgentMethodSessionLoad
	}
	return ""
}

// memory is what a later Run needs to continue the conversation.
type memory struct {
	Session string `json:"session"`
	// USD is the session's cost so far, which agents report cumulatively.
	USD float64 `json:"usd,omitempty"`
	// Recap retells the earlier prompts and answers, where the agent cannot resume.
	Recap string `json:"recap,omitempty"`
}

// opened is a session's settings, in the protocol's current and earlier forms.
type opened struct {
	SessionID     string
	ConfigOptions []struct {
		ID, Category string
		CurrentValue any
	}
	Modes  *struct{ CurrentModeID string }
	Models *struct{ CurrentModelID string }
}

// open starts or resumes the session, in the run's mode and with its model.
func (c *conversation) open() error {
	offered, err := request[offer](c.running, c.link, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion:    sdk.ProtocolVersionNumber,
		ClientCapabilities: sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{Form: &sdk.ElicitationFormCapabilities{}}},
	})
	if remote, ok := errors.AsType[*sdk.RequestError](err); ok && remote.Code == harness.ErrUnknownMethod.Code {
		return fmt.Errorf("%s does not speak ACP as it was started: check adapters.%s.bin and args", c.Profile.Title, c.Profile.Name)
	} else if err != nil {
		return err
	}
	if offered.ProtocolVersion != sdk.ProtocolVersionNumber {
		return fmt.Errorf("%s speaks version %d of ACP, and Troika speaks %d: update the older of the two", c.Profile.Title, offered.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	var earlier memory
	_ = json.Unmarshal([]byte(c.Conversation), &earlier) // empty on an attempt's first run
	method, params := sdk.AgentMethodSessionNew, map[string]any{"cwd": c.Tree, "mcpServers": harness.MCPServerList(c.Tools)}
	if earlier.Session != "" && offered.resumeMethod() != "" {
		method, params["sessionId"] = offered.resumeMethod(), earlier.Session
	} else {
		earlier.USD = 0
	}
	session, err := request[opened](c.running, c.link, method, params)
	if _, refused := errors.AsType[*sdk.RequestError](err); refused && method != sdk.AgentMethodSessionNew {
		c.Host.Emit(run.Step{Kind: run.Noted, Text: c.explain(err).Error()})
		delete(params, "sessionId")
		if session, err = request[opened](c.running, c.link, sdk.AgentMethodSessionNew, params); err == nil {
			c.Prompt, earlier = harness.StartOver(c.Request, c.Host).Prompt, memory{}
		}
	}
	if err != nil {
		return err
	}
	earlier.Session = cmp.Or(session.SessionID, earlier.Session)
	c.mu.Lock()
	c.offer, c.memory = offered, earlier
	c.mu.Unlock()
	c.account.open(earlier.Session)
	c.remember()
	return cmp.Or(c.choose(session, "model", c.Choice), c.choose(session, "mode", c.Mode))
}

// remember stores the session, if one was opened, and its cost so far.
func (c *conversation) remember() {
	c.mu.Lock()
	kept := c.memory
	if c.offer.resumeMethod() == "" {
		answer := cmp.Or(c.timeline.answer, "(you were interrupted)")
		kept.Recap = fmt.Sprintf("%sEarlier you were asked:\n%s\n\nYou answered:\n%s\n\n", harness.Ends(kept.Recap, maxRecap), harness.Ends(c.Prompt, maxRecap/4), harness.Ends(answer, maxRecap/4))
	}
	c.mu.Unlock()
	if kept.Session != "" {
		c.Host.Remember(harness.Compact(kept))
	}
}

// choose selects the session's model or mode, unless it is the current one.
func (c *conversation) choose(session opened, category, value string) error {
	var method string
	var current any
	params := map[string]any{"sessionId": c.memory.Session}
	for _, option := range session.ConfigOptions {
		if option.Category == category || option.ID == category {
			method, current, params["configId"], params["value"] = sdk.AgentMethodSessionSetConfigOption, option.CurrentValue, option.ID, value
		}
	}
	if method == "" && category == "mode" && session.Modes != nil {
		method, current, params["modeId"] = sdk.AgentMethodSessionSetMode, session.Modes.CurrentModeID, value
	}
	if method == "" && category == "model" && session.Models != nil {
		method, current, params["modelId"] = "session/set_model", session.Models.CurrentModelID, value
	}
	if value == "" || current == value {
		return nil
	}
	if method == "" {
		c.Host.Emit(run.Step{Kind: run.Noted, Text: fmt.Sprintf("%s offers no choice of %s, so %s was not applied.", c.Profile.Title, category, value)})
		return nil
	}
	if _, err := request[json.RawMessage](c.running, c.link, method, params); err != nil {
		return fmt.Errorf("%w: check the %s %q in adapters.%s", c.explain(err), category, value, c.Profile.Name)
	}
	return nil
}
