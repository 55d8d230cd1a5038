package toolbox

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"troika/bridges/harness"
	"troika/router/config"
	"troika/worktree/atomicfile"
)

// largestMedia bounds the pictures and sounds of one result.
const largestMedia = 4 << 20

// server is one of the user's MCP servers. It starts on first use, and again after it has died.
type server struct {
	box      *Box
	name     string
	settings config.MCPServer

	mu      sync.Mutex
	current *link
	links   sync.WaitGroup
}

// connect returns the link in use, which may still be starting. With revive, one that has ended is replaced.
func (s *server) connect(revive bool) *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || s.current.life.Err() != nil && s.box.life.Err() == nil && (revive || s.current.worked.Load()) {
		s.current = newLink(s)
		s.links.Go(s.current.run)
	}
	return s.current
}

func (s *server) tools(ctx context.Context) ([]tool, error) { return s.connect(true).tools(ctx) }

// close waits for the programs, which the end of the box has stopped.
func (s *server) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.links.Wait()
}

func (s *server) timeout() time.Duration {
	return config.DurationOr(s.settings.Timeout, s.box.timeout())
}

// offer puts one of the server's tools behind the gateway.
func (s *server) offer(theirs *mcp.Tool) tool {
	return tool{s.name + "." + theirs.Name, theirs.Description, func() any { return theirs.InputSchema }, func(arguments json.RawMessage) (action, error) {
		return action{run: func(ctx context.Context) (output, error) {
			result, err := s.connect(true).call(ctx, &mcp.CallToolParams{Name: theirs.Name, Arguments: arguments})
			if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && len(refusal.Data) > 0 {
				err = fmt.Errorf("%w: %s", err, refusal.Data)
			}
			if err != nil {
				return output{}, err
			}
			return outputOf(result), nil
		}}, nil
	}}
}

// outputOf joins all that is text, so that its size can be bounded.
func outputOf(result *mcp.CallToolResult) output {
	out, room := output{failed: result.IsError}, largestMedia
	var texts []string
	attach := func(content mcp.Content, kind string, data []byte) {
		if len(data) > room {
			texts = append(texts, fmt.Sprintf("[Left out: %s, %d bytes.]", harness.Line(kind), len(data)))
			return
		}
		out.media, room = append(out.media, content), room-len(data)
	}
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			texts = append(texts, content.Text)
		case *mcp.ImageContent:
			attach(content, content.MIMEType, content.Data)
		case *mcp.AudioContent:
			attach(content, content.MIMEType, content.Data)
		case *mcp.EmbeddedResource:
			if held := content.Resource; held != nil && held.Text != "" {
				texts = append(texts, held.URI+"\n"+held.Text)
			} else if held != nil {
				attach(content, held.URI, held.Blob)
			}
		default:
			texts = append(texts, harness.Compact(content))
		}
	}
	if result.StructuredContent != nil && !restates(texts, result.StructuredContent) {
		texts = append(texts, harness.Compact(result.StructuredContent))
	}
	out.text = strings.Join(texts, "\n")
	return out
}

// restates reports whether a result's two forms are one: the text is the JSON, or the JSON
// only wraps the text. Other servers give just a summary as text.
func restates(texts []string, structured any) bool {
	if fields, ok := structured.(map[string]any); ok && len(fields) == 1 {
		for _, value := range fields {
			if value == strings.Join(texts, "\n") {
				return true
			}
		}
	}
	return slices.ContainsFunc(texts, func(text string) bool { return json.Valid([]byte(text)) })
}

// namesFile lets the menu name a server's tools without starting it.
func (s *server) namesFile() string {
	digest := sha256.Sum256([]byte(harness.Compact(s.settings)))
	return filepath.Join(s.box.Data, "toolbox", fmt.Sprintf("%x.names", digest[:8]))
}

func (s *server) rememberedNames() []string {
	content, _ := os.ReadFile(s.namesFile()) // with none, the menu points to search
	return strings.Fields(string(content))
}

func (s *server) rememberNames(tools []*mcp.Tool) {
	var names strings.Builder
	for _, each := range tools {
		fmt.Fprintf(&names, "%.128s\n", each.Name)
	}
	_ = atomicfile.WriteFile(s.namesFile(), []byte(names.String()), 0o600) // only the next menu is the poorer
}
