// Package harness is the plumbing that the adapters share: finding and starting
// a vendor's program, talking to it in JSON lines, and sorting its failures.
package harness

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/run"
)

// Product is what is fixed about a vendor's harness.
type Product struct {
	Title string
	// Program is its usual name on PATH.
	Program string
	// Install and Login are the commands that a user runs to get going.
	Install, Login string
	// TestedFrom and TestedTo bound the tested versions. TestedTo "2.1" takes in every 2.1.x.
	TestedFrom, TestedTo string
}

// Profile finds the program and copies in what the user's settings say. The
// adapter fills in the rest.
func (p Product) Profile(name string, settings config.Adapter, env environ.Env) run.Profile {
	profile := run.Profile{
		Name: name, Title: p.Title, Install: p.Install, Login: p.Login,
		Vendor: settings.Vendor, Billing: settings.Billing, BaseURL: settings.BaseURL, Models: settings.Models,
	}
	for _, dir := range settings.State {
		profile.Needs.State = append(profile.Needs.State, env.ExpandHome(dir))
	}
	program, err := env.LookPath(cmp.Or(settings.Bin, p.Program))
	switch {
	case err == nil:
		profile.Program = program
	case settings.Bin != "":
		profile.Install, profile.Missing = "", fmt.Sprintf("the program %s was not found or is not executable: correct adapters.%s.bin", settings.Bin, name)
	default:
		profile.Missing = p.Title + " is not installed"
	}
	return profile
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?`) })

// Version runs a command that prints the program's version, and warns of one outside the tested range.
func (p Product) Version(ctx context.Context, launcher run.Launcher, command run.Command) run.Health {
	output, err := Capture(ctx, launcher, command)
	if err != nil {
		return run.Health{Warnings: []string{fmt.Sprintf("%s did not start: %v", p.Title, err)}}
	}
	health := run.Health{Version: versionPattern().FindString(output.Stdout)}
	if health.Version == "" {
		health.Warnings = []string{fmt.Sprintf("%s did not give its version: %s", p.Title, Line(output.Stderr+output.Stdout))}
	} else if p.TestedFrom != "" && (CompareVersions(health.Version, p.TestedFrom) < 0 || CompareVersions(health.Version, p.TestedTo) > 0) {
		health.Warnings = []string{fmt.Sprintf("%s %s is outside the tested range, %s to %s: prove it with `troika doctor --live`", p.Title, health.Version, p.TestedFrom, p.TestedTo)}
	}
	return health
}

// Unseen warns of a file of the vendor's whose allow rules Troika cannot get in front of.
func (p Product) Unseen(file, advice string) string {
	return fmt.Sprintf("%s runs what %s allows without asking, so `deny` and `ask` rules do not see those commands: %s", p.Title, file, advice)
}

// CompareVersions orders dotted versions by the numbers that both have.
func CompareVersions(a, b string) int {
	numbers := func(version string) (parts []int) {
		release, _, _ := strings.Cut(version, "-")
		for part := range strings.SplitSeq(release, ".") {
			number, _ := strconv.Atoi(part)
			parts = append(parts, number)
		}
		return parts
	}
	left, right := numbers(a), numbers(b)
	shared := min(len(left), len(right))
	return slices.Compare(left[:shared], right[:shared])
}

// Output is what a short command printed.
type Output struct {
	Stdout, Stderr string
	Code           int
}

// Capture runs a short command, such as a version or login probe, to its end.
func Capture(ctx context.Context, launcher run.Launcher, command run.Command) (Output, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	process, err := launcher.Start(ctx, command)
	if err != nil {
		return Output{}, err
	}
	defer process.Stop()
	defer context.AfterFunc(ctx, process.Stop)()
	process.Stdin().Close()
	stdout, err := io.ReadAll(io.LimitReader(process.Stdout(), 1<<20))
	return Output{Stdout: string(stdout), Code: process.Wait(), Stderr: process.Stderr()}, cmp.Or(ctx.Err(), err)
}

// Configured is the program with the user's args and env, their placeholders filled.
func Configured(profile run.Profile, settings config.Adapter, request run.Request) (run.Command, error) {
	command := run.Command{Path: profile.Program}
	if profile.Missing != "" {
		return command, fmt.Errorf("%s cannot run: %s", profile.Name, profile.Missing)
	}
	for _, template := range settings.Args {
		arg, err := request.Expand(template)
		if err != nil {
			return command, fmt.Errorf("adapters.%s.args: %w", profile.Name, err)
		}
		command.Args = append(command.Args, arg)
	}
	for name, template := range settings.Env {
		value, err := request.Expand(template)
		if err != nil {
			return command, fmt.Errorf("adapters.%s.env.%s: %w", profile.Name, name, err)
		}
		command.Env = append(command.Env, name+"="+value)
	}
	return command, nil
}

// Entries lists variables as NAME=value, in a stable order.
func Entries(variables map[string]string) environ.Env {
	var env environ.Env
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		env = append(env, name+"="+variables[name])
	}
	return env
}

// Variables is the inverse of Entries. It is never nil.
func Variables(env environ.Env) map[string]string {
	variables := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	return variables
}

// ToolPatience is how long a harness is told to wait for a call to one of Troika's
// tools. They have limits of their own, and a call may wait for a person.
const ToolPatience = 24 * time.Hour

// ToolStartup is how long a harness holds its first request for an MCP server to list its tools.
const ToolStartup = 25 * time.Second

// MCPServer is a tool server in the form that vendors' settings share.
func MCPServer(tool run.Command) map[string]any {
	return map[string]any{"command": tool.Path, "args": append([]string{}, tool.Args...), "env": Variables(tool.Env)}
}

// MCPServerList is the tool servers in the form that ACP and ZCode share.
func MCPServerList(tools map[string]run.Command) []Settings {
	servers := []Settings{}
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		env := []Settings{}
		for _, entry := range tools[name].Env {
			variable, value, _ := strings.Cut(entry, "=")
			env = append(env, Settings{"name": variable, "value": value})
		}
		servers = append(servers, Settings(MCPServer(tools[name])).With(Settings{"name": name, "env": env}))
	}
	return servers
}
