// Package toolbox is one MCP server in front of many tools: the user's MCP
// servers, language servers, scripts, the web, anchored edits and shared notes.
// A model sees four small tools, and fetches a schema or a large result only when it needs one.
package toolbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"troika/bridges/toolbox/files"
	"troika/credentials"
	"troika/credentials/environ"
	"troika/router"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/run"
	"troika/worktree/sandbox"
)

// Name is what a harness calls the toolbox.
const Name = "troika"

// Options say where a toolbox works, and for whom.
type Options struct {
	router.Workbench
	// Task is empty outside one. User names the harness or client on a proposed note.
	Task, User string
	// Records is the folder for the audit and the scripts.
	Records string
	// Secrets learns each credential that is read, and masks what is recorded.
	Secrets *credentials.Masker
	// Ask settles a call by its real name.
	Ask func(context.Context, approval.Request) (approval.Answer, error)
	// Emit, if set, shows a call on the timeline.
	Emit func(run.Step)
}

// Box is the toolbox for one run of a harness, or for one client. It starts no program until a call needs it.
type Box struct {
	Options
	tree files.Tree
	// private holds the stored results and the programs' temp folders, until Close.
	private string
	life    context.Context
	end     context.CancelFunc
	// lent are the credentials that were handed to servers, which must not come back in a result.
	lent credentials.Masker

	own     []tool
	servers map[string]*server
	results *results
	answers answers
	closers []func()
}

// New readies a toolbox. The caller must Close it.
func New(options Options) (*Box, error) {
	parent := filepath.Join(options.Data, "toolbox", "open")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	removeAbandoned(parent)
	private, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	b := &Box{Options: options, tree: files.Tree(options.Policy.Tree), private: private, servers: map[string]*server{}}
	b.life, b.end = context.WithCancel(context.Background())
	b.results = &results{dir: private, inline: b.inlineLimit()}
	b.own = slices.Concat(b.codeTools(), b.fileTools(), b.scriptTools(), b.webTools(), b.memoryTools())
	for name, settings := range options.Config.MCPServers {
		b.servers[name] = &server{box: b, name: name, settings: settings}
		b.closers = append(b.closers, b.servers[name].close)
	}
	return b, nil
}

// removeAbandoned clears what a killed process left behind.
func removeAbandoned(parent string) {
	const longestUse = 7 * 24 * time.Hour
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > longestUse {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name())) // the next start tries again
		}
	}
}

// Serve speaks MCP to one client, until it leaves or the box is closed.
func (b *Box) Serve(client mcp.Transport) error {
	err := b.gateway().Run(b.life, client)
	if b.life.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Close ends every call, and returns when no program of the toolbox is left.
func (b *Box) Close() {
	b.end()
	var closing sync.WaitGroup
	for _, closer := range b.closers {
		closing.Go(closer)
	}
	closing.Wait()
	_ = os.RemoveAll(b.private) // removeAbandoned takes what resists
}

func (b *Box) inlineLimit() int {
	if kb := b.Config.Toolbox.InlineKB; kb > 0 {
		return kb << 10
	}
	return 16 << 10
}

func (b *Box) timeout() time.Duration {
	return config.DurationOr(b.Config.Toolbox.Timeout, 2*time.Minute)
}

// expand fills a setting's placeholders. Each credential is masked from then on.
func (b *Box) expand(ctx context.Context, template string) (string, error) {
	vars := map[string]string{"WORKTREE": string(b.tree)}
	return b.Config.Expand(ctx, template, vars, b.Policy.Env, func(secret string) {
		b.lent.Add(secret)
		b.Secrets.Add(secret)
	})
}

// command expands a configured program.
func (b *Box) command(ctx context.Context, program string, args []string, env map[string]string) (sandbox.Command, error) {
	words := append([]string{program}, args...)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		words = append(words, name+"="+env[name])
	}
	for i := range words {
		var err error
		if words[i], err = b.expand(ctx, words[i]); err != nil {
			return sandbox.Command{}, err
		}
	}
	return sandbox.Command{Path: words[0], Args: words[1 : 1+len(args)], Env: environ.Env(words[1+len(args):])}, nil
}

// start runs a program confined, with a temp folder of its own, for no longer than the box is open.
func (b *Box) start(policy sandbox.Policy, command sandbox.Command) (*sandbox.Process, error) {
	if err := b.life.Err(); err != nil {
		return nil, err
	}
	var err error
	if policy.Temp, err = os.MkdirTemp(b.private, "tmp"); err != nil {
		return nil, err
	}
	process, err := sandbox.Start(policy, command)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", command.Path, err)
	}
	release := context.AfterFunc(b.life, process.Stop)
	go func() {
		process.Wait()
		release()
		_ = os.RemoveAll(policy.Temp) // Close removes it at the latest
	}()
	return process, nil
}
