package toolbox

import (
	"context"
	"maps"

	"troika/bridges/harness"
	"troika/bridges/toolbox/code"
	"troika/bridges/toolbox/web"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/memory"
	"troika/router/run"
)

// routine is the request of a tool that only a deny or an ask rule stops.
var routine = approval.Request{Routine: true}

func (b *Box) codeTools() []tool {
	servers := code.BuiltIn()
	maps.Copy(servers, b.Config.Toolbox.LanguageServers)
	index := code.New(code.Options{
		Tree: b.tree, Servers: servers, Timeout: b.timeout(), Start: b.startLanguageServer, Hidden: b.deniesReading,
	})
	b.closers = append(b.closers, index.Close)
	return []tool{
		define("code.symbols", "List the symbols that a file declares, or find declarations by part of a name, through a language server.", routinely(index.Symbols)),
		define("code.definition", "Find where a function, type or variable is defined, with its signature, through a language server.", routinely(index.Definition)),
		define("code.references", "Find every use and caller of a function, type or variable, through a language server.", routinely(index.References)),
	}
}

func (b *Box) startLanguageServer(ctx context.Context, settings config.LanguageServer) (run.Process, error) {
	command, err := b.command(ctx, settings.Command, settings.Args, settings.Env)
	if err != nil {
		return nil, err
	}
	policy := b.Policy
	policy.ReadOnlyTree = true
	process, err := b.start(policy, command)
	if err != nil {
		return nil, err
	}
	return process, nil
}

type queryArguments struct {
	Query string `json:"query"`
}

type fetchArguments struct {
	URL string `json:"url"`
}

func (b *Box) webTools() []tool {
	client := web.New(web.Options{Providers: b.Config.Toolbox.Search, Expand: b.expand, Proxy: b.Policy.Env.Proxy, Timeout: b.timeout()})
	b.closers = append(b.closers, client.Close)
	tools := []tool{define("web.fetch", "Fetch a public web page or URL as plain text.", func(given fetchArguments) (action, error) {
		return action{approval.Request{Detail: given.URL}, answering(func(ctx context.Context) (string, error) { return client.Fetch(ctx, given.URL) })}, nil
	})}
	if len(b.Config.Toolbox.Search) == 0 {
		return tools
	}
	return append(tools, define("web.search", "Search the web. It returns titles, URLs and snippets as JSON.", func(given queryArguments) (action, error) {
		return action{approval.Request{Detail: given.Query}, answering(func(ctx context.Context) (string, error) {
			found, err := client.Search(ctx, given.Query)
			return harness.Compact(found), err
		})}, nil
	}))
}

type noteArguments struct {
	Name string `json:"name,omitempty" jsonschema:"leave out for the index"`
}

type proposalArguments struct {
	Name string `json:"name" jsonschema:"letters, digits and hyphens; an existing note's name proposes to replace it"`
	Text string `json:"text" jsonschema:"short Markdown whose first line is a summary"`
}

func (b *Box) memoryTools() []tool {
	book := memory.In(b.Data)
	return []tool{
		define("notes.read", "Read the user's memory of this repository: the index of notes, or one note.", routinely(func(_ context.Context, given noteArguments) (string, error) {
			if given.Name == "" {
				index, err := book.Index()
				if index != "" {
					err = nil // one spoilt note hides no other
				}
				return index, err
			}
			note, err := book.Note(given.Name)
			return note.Text, err
		})),
		define("notes.propose", "Propose a note to remember in later tasks, for the user's memory of this repository. "+
			"Keep to what the code and its history do not show, such as a correction or a preference of the user's, and say why. It counts once the user accepts it.",
			routinely(func(_ context.Context, given proposalArguments) (string, error) {
				if err := book.Propose(given.Name, b.Secrets.Mask(given.Text), b.User); err != nil {
					return "", err
				}
				b.emit(run.Step{Kind: run.Noted, Text: "A note was proposed for this repository. Accept or reject it under Settings, Memory, or with `troika memory`."})
				return "Proposed. The user will accept, edit or reject it.", nil
			})),
	}
}

// routinely prepares a tool that needs no leave, and answers in text.
func routinely[Arguments any](answer func(context.Context, Arguments) (string, error)) func(Arguments) (action, error) {
	return func(given Arguments) (action, error) {
		return action{routine, answering(func(ctx context.Context) (string, error) { return answer(ctx, given) })}, nil
	}
}
