package toolbox

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"troika/credentials/environ"
	"troika/router"
	"troika/router/approval"
	"troika/router/run"
)

// Attachment gives a toolbox to each run that opts in. It goes after the meter, whose
// limits on the network then hold for the tools too. sockets is a private folder with a short path.
func Attachment(sockets string) router.Attachment {
	return func(_ context.Context, launch *router.Launch) (func(), error) {
		if !launch.Toolbox {
			return nil, nil
		}
		if !launch.Profile.Abilities.Tools {
			launch.Host.Emit(run.Step{Kind: run.Noted, Text: launch.Profile.Title + " cannot be given MCP tools, so it runs without the toolbox."})
			return nil, nil
		}
		program, err := os.Executable()
		if err != nil {
			return nil, err
		}
		box, err := New(optionsFor(launch))
		if err != nil {
			return nil, fmt.Errorf("open the toolbox: %w", err)
		}
		channel, err := openChannel(box, sockets)
		if err != nil {
			box.Close()
			return nil, fmt.Errorf("open the toolbox: %w", err)
		}
		tools := map[string]run.Command{Name: {Path: program, Args: []string{"mcp"}, Env: environ.Env{ChannelVariable + "=" + channel.address()}}}
		maps.Copy(tools, launch.Request.Tools)
		launch.Request.Tools = tools
		launch.Policy.Sockets = append(slices.Clip(launch.Policy.Sockets), channel.socket)
		launch.Host = &gatewayHost{Host: launch.Host, box: box}
		return channel.close, nil
	}
}

func optionsFor(launch *router.Launch) Options {
	bench, harness := launch.Workbench(), launch.Policy
	tools := &bench.Policy
	tools.ReadOnlyTree, tools.Env = harness.ReadOnlyTree, harness.Env
	tools.Offline, tools.Gateway, tools.LocalServers, tools.OwnLoopback = harness.Offline, harness.Gateway, harness.LocalServers, harness.OwnLoopback
	return Options{
		Workbench: bench, Task: string(launch.Task), User: fmt.Sprintf("%s, task %s", launch.Profile.Title, launch.Task),
		Records: filepath.Join(launch.Artifacts, "toolbox"), Secrets: launch.Secrets, Ask: launch.Host.Ask, Emit: launch.Host.Emit,
	}
}

// gatewayHost takes the gateway's four tools out of what a harness asks and
// reports. The toolbox asks and reports each call itself, by its real name.
type gatewayHost struct {
	run.Host
	box *Box
	// hidden holds the calls whose results are still to come.
	hidden sync.Map
}

// Ask implements run.Host.
func (h *gatewayHost) Ask(ctx context.Context, request approval.Request) (approval.Answer, error) {
	which := gatewayTool(request.Tool)
	if request.Kind != approval.Tool || which == "" {
		return h.Host.Ask(ctx, request)
	}
	var err error
	if h.Alive(); which == callTool && !request.Routine {
		err = h.box.settleAhead(ctx, request.Detail)
	}
	return approval.Answer{Allow: err == nil}, err
}

// Emit implements run.Host.
func (h *gatewayHost) Emit(step run.Step) {
	hide := false
	switch step.Kind {
	case run.Called:
		if hide = gatewayTool(step.Tool) != ""; hide {
			h.hidden.Store(step.Call, true)
		}
	case run.ToolResult:
		_, hide = h.hidden.LoadAndDelete(step.Call)
	}
	if hide {
		h.Alive()
	} else {
		h.Host.Emit(step)
	}
}

// gatewayTool says which of the four a harness means, if any. Some join server and tool with an underscore.
func gatewayTool(name string) string {
	for _, joint := range []string{".", "_"} {
		if short, ok := strings.CutPrefix(name, Name+joint); ok && slices.Contains([]string{searchTool, describeTool, callTool, readTool}, short) {
			return short
		}
	}
	return ""
}
