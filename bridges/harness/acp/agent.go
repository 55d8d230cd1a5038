// Package acp drives any harness that speaks the Agent Client Protocol. What
// sets one vendor apart from another is a Dialect.
package acp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/run"
)

// Kind is the config's name for an agent that Troika knows nothing else about.
const Kind = "acp"

// Dialect is how one vendor's agent differs from the bare protocol.
type Dialect struct {
	harness.Product
	// Keyed is where a key goes when nothing else says so.
	Keyed Endpoint
	Wire  run.Wire
	// TextOnly says that it takes no images.
	TextOnly bool
	// Own reads from the agent's config where model's requests would go. An empty
	// model is the agent's default.
	Own   func(env environ.Env, model string) Endpoint
	Needs func(env environ.Env) run.Needs
	// Prepare completes the command line and says how to follow the run.
	Prepare func(ctx context.Context, launch *Launch) error
	// Kind gives the protocol's kind of a call, such as execute, where the agent names only its tool.
	Kind func(tool string, input harness.Settings) string

	// dotEnv reads the user's .env files as the agent does.
	dotEnv func(env environ.Env) environ.Env
	// ownAllows counts the rules, in the user's file, by which the agent asks nobody.
	ownAllows func(env environ.Env) (file string, count int)
	// notice recognises a retry that is reported as if the model had said it.
	notice func(text string) *Fault
	// command finds the shell text of a call that does not carry its input.
	command func(call *toolCall) (command, dir string)
}

type agent struct {
	dialect  Dialect
	name     string
	settings config.Adapter
	// env is the sender's, under the adapter's own variables.
	env environ.Env
	// filed are the variables of the user's .env files, which env beats.
	filed environ.Env
}

// New returns an adapter for the agent that settings' bin and args start. Its
// preset names the session mode.
func New(name string, settings config.Adapter, env environ.Env) run.Harness {
	return Dialect{
		Product: harness.Product{Title: name},
		Own:     func(environ.Env, string) Endpoint { return Endpoint{} },
		Needs:   func(environ.Env) run.Needs { return run.Needs{} },
		Prepare: func(_ context.Context, l *Launch) error {
			l.Mode = settings.Preset
			if !strings.Contains(strings.Join(append(harness.Entries(settings.Env), settings.Args...), " "), "{{MODEL}}") {
				l.Choice = l.Model
			}
			return nil
		},
	}.New(name, settings, env)
}

// New returns an adapter for an agent that speaks this dialect.
func (d Dialect) New(name string, settings config.Adapter, env environ.Env) run.Harness {
	a := &agent{dialect: d, name: name, settings: settings, env: env.With(harness.Entries(settings.Env)...)}
	if d.dotEnv != nil {
		a.filed = d.dotEnv(a.env)
	}
	return a
}

// Profile implements run.Harness.
func (a *agent) Profile() run.Profile {
	profile := a.dialect.Profile(a.name, a.settings, a.env)
	if a.dialect.Program == "" && a.settings.Bin == "" {
		profile.Missing = "it names no program: set adapters." + a.name + ".bin"
	}
	endpoint := a.endpoint(first(a.settings.Models))
	profile.BaseURL, profile.Aliases, profile.Wire = endpoint.BaseURL, endpoint.Aliases, a.dialect.Wire
	profile.Vendor = cmp.Or(profile.Vendor, endpoint.Vendor)
	profile.Billing = cmp.Or(profile.Billing, endpoint.Billing)
	if len(profile.Models) == 0 {
		profile.Models = endpoint.Models
	}
	profile.Abilities = run.Abilities{Approvals: true, Resume: true, Tools: true, Images: !a.dialect.TextOnly, Tokens: a.dialect.Program != ""}
	needs := a.dialect.Needs(a.env)
	profile.Needs.State = append(needs.State, profile.Needs.State...)
	profile.Needs.Settings = needs.Settings
	profile.Needs.Env = slices.Concat(needs.Env, endpoint.Variables)
	return profile
}

// Probe implements run.Harness.
func (a *agent) Probe(ctx context.Context, launcher run.Launcher) run.Health {
	profile := a.Profile()
	if profile.Missing != "" {
		return run.Health{Warnings: []string{profile.Missing}}
	}
	if a.dialect.Program == "" {
		// The protocol promises no version flag, and an unknown program may take it for a prompt.
		return run.Health{}
	}
	health := a.dialect.Version(ctx, launcher, run.Command{Path: profile.Program, Args: []string{"--version"}})
	endpoint := a.endpoint(first(a.settings.Models))
	health.LoggedIn = endpoint.LoggedIn
	health.Warnings = append(health.Warnings, endpoint.Warnings...)
	if a.dialect.ownAllows != nil {
		if file, count := a.dialect.ownAllows(a.env); count > 0 {
			health.Warnings = append(health.Warnings, a.dialect.Unseen(file, "take out any that they should cover"))
		}
	}
	return health
}

// Run implements run.Harness.
func (a *agent) Run(ctx context.Context, request run.Request, host run.Host) (run.Result, error) {
	launch, err := a.prepare(ctx, request, host)
	if err != nil {
		return run.Result{}, err
	}
	answer, err := converse(ctx, a.dialect, launch)
	return run.Result{Answer: answer}, harness.Advise(err, launch.Profile, request)
}

func first(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[0]
}
