package toolbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"troika/bridges/harness"
	"troika/router/run"
)

// The four tools that a model sees.
const (
	searchTool   = "search"
	describeTool = "describe"
	callTool     = "call"
	readTool     = "read"
)

// heartbeat is how often a client that asks for progress hears that its call is still under way.
const heartbeat = 10 * time.Second

// order holds the arguments of any of the four.
type order struct {
	Query, Tool, Ref string
	Arguments        json.RawMessage
	Offset           int
}

// readOrder checks the arguments of one of the four. A call with a stray key and no
// arguments is refused, since its tool would run without those that were meant for it.
// Beside arguments a stray key is let be: Gemini CLI adds one of its own.
func readOrder(name string, raw json.RawMessage) (given order, err error) {
	if raw, err = canonical(raw); err != nil {
		return given, err
	}
	var keys map[string]json.RawMessage
	err = errors.Join(json.Unmarshal(raw, &keys), json.Unmarshal(raw, &given))
	switch {
	case name == searchTool && err != nil:
		err = errors.New(`search takes {"query": "some words"}`)
	case name == describeTool && (err != nil || given.Tool == ""):
		err = errors.New(`describe takes {"tool": "group.tool"}; search finds the name`)
	case name == callTool && (err != nil || given.Tool == "" || given.Arguments == nil && len(keys) > 1):
		err = errors.New(`call takes {"tool": "group.tool", "arguments": {...}}; the tool's own go inside arguments`)
	case name == readTool && (err != nil || given.Ref == ""):
		err = errors.New(`read takes {"ref": "a large result's ref", "offset": 0}, where offset is a whole number of bytes`)
	}
	return given, err
}

func (b *Box) gateway() *mcp.Server {
	gateway := mcp.NewServer(&mcp.Implementation{Name: Name, Version: "1"}, &mcp.ServerOptions{
		Instructions: b.Notice, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	add := func(name, description, schema string, serve func(context.Context, order) (output, error)) {
		offered := &mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(schema)}
		if name != callTool {
			offered.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
		}
		gateway.AddTool(offered, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(b.life, cancel)()
			go reportProgress(ctx, request)
			return b.handle(ctx, name, request.Params.Arguments, serve), nil
		})
	}
	add(searchTool, "Find tools for `call` by keywords.",
		`{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}`, b.search)
	add(describeTool, "Show a tool's description and argument schema.",
		`{"type":"object","properties":{"tool":{"type":"string"}},"required":["tool"]}`, b.describe)
	add(callTool, "Run a tool by its name, group.tool. Describe it first. Tools:\n"+b.menu(),
		`{"type":"object","properties":{"tool":{"type":"string"},"arguments":{"type":"object","additionalProperties":true}},"required":["tool"]}`, b.call)
	add(readTool, "Read a large result by its ref, from a byte offset. With query, only the lines that hold it.",
		`{"type":"object","properties":{"ref":{"type":"string"},"offset":{"type":"integer"},"query":{"type":"string"}},"required":["ref"]}`, b.read)
	return gateway
}

// handle serves one of the four, and puts it on the timeline and in the audit: a call under its real name.
func (b *Box) handle(ctx context.Context, name string, raw json.RawMessage, serve func(context.Context, order) (output, error)) *mcp.CallToolResult {
	given, err := readOrder(name, raw)
	entry := auditEntry{Time: time.Now(), Task: b.Task, Tool: Name + "." + name}
	if name == callTool && given.Tool != "" {
		entry.Tool, raw = harness.Line(given.Tool), given.Arguments
	}
	call := rand.Text()
	b.emit(run.Step{Kind: run.Called, Call: call, Tool: entry.Tool, Text: harness.Line(b.Secrets.Mask(string(raw)))})

	var out output
	if err == nil {
		out, err = serve(ctx, given)
	}
	if err != nil {
		out.text, out.failed = err.Error(), true
	}
	whole := b.lent.MaskKnown(out.text)
	shown := whole
	if !out.paged {
		shown = b.results.shorten(whole)
	}
	b.emit(run.Step{Kind: run.ToolResult, Call: call, Text: harness.Excerpt(b.Secrets.Mask(shown)), Failed: out.failed})
	entry.InputBytes, entry.OutputBytes, entry.ReturnedBytes = len(raw), len(whole), len(shown)
	entry.Failed, entry.Script, entry.Millis = out.failed, out.script, time.Since(entry.Time).Milliseconds()
	if err := b.audit(entry); err != nil {
		b.emit(run.Step{Kind: run.Noted, Text: "The toolbox could not write its audit: " + err.Error()})
	}
	text := &mcp.TextContent{Text: cmp.Or(shown, "(no text)")}
	return &mcp.CallToolResult{Content: append([]mcp.Content{text}, out.media...), IsError: out.failed}
}

func (b *Box) call(ctx context.Context, given order) (output, error) {
	ready, err := b.prepare(ctx, given)
	if err != nil {
		return output{}, err
	}
	answer, settled := b.answers.take(ready.request)
	if !settled {
		if answer, err = b.Ask(ctx, ready.request); err != nil {
			return output{}, err
		}
	}
	if !answer.Allow {
		return output{}, errors.New(harness.Refusal(answer))
	}
	return ready.run(ctx)
}

func (b *Box) read(_ context.Context, given order) (output, error) {
	text, err := b.results.read(given.Ref, given.Offset, given.Query)
	return output{text: text, paged: true}, err
}

func (b *Box) emit(step run.Step) {
	if b.Emit != nil {
		b.Emit(step)
	}
}

// reportProgress keeps a client from giving up on a call that waits for a person or a slow server.
func reportProgress(ctx context.Context, request *mcp.CallToolRequest) {
	token := request.Params.GetProgressToken()
	for beats := 1.0; token != nil; beats++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(heartbeat):
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: beats}) // the result is what matters
		}
	}
}
