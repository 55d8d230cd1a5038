package acp

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/run"
)

// KeyVariable carries the key to a provider that Troika defines, so that no file holds it.
const KeyVariable = "TROIKA_MODEL_KEY"

// ProviderID is the name of the provider that Troika defines for a base_url.
const ProviderID = "troika"

// Launch is one run, as a Dialect prepares it. In its Request, Model is filled
// with the default, and BaseURL and APIKey are set when the agent's own must give way.
type Launch struct {
	run.Request
	Profile  run.Profile
	Settings config.Adapter
	// Sender is the sender's environment, under the adapter's own variables.
	Sender environ.Env
	Host   run.Host

	// Command starts with the user's args and env.
	Command run.Command
	// Choice and Mode are the model and mode to select once the session is open.
	Choice, Mode string
	// Journal gives exact usage. Without one, the protocol's own figures are used.
	Journal Journal
	// denied passes the reason for a denial to an agent that cannot be steered.
	denied func(call, note string)
}

func (a *agent) prepare(ctx context.Context, request run.Request, host run.Host) (*Launch, error) {
	l := &Launch{Request: request, Profile: a.Profile(), Settings: a.settings, Host: host}
	var err error
	if l.Command, err = harness.Configured(l.Profile, a.settings, request); err != nil {
		return nil, err
	}
	l.Model = cmp.Or(l.Model, first(l.Profile.Models))
	endpoint := a.endpoint(l.Model)
	if a.settings.BaseURL == "" && a.settings.Vendor == "" && endpoint.Vendor != l.Profile.Vendor {
		// Consent and `vendors` were checked for the profile's vendor alone.
		return nil, fmt.Errorf("%s would send the code to %s, not to the adapter's vendor: put it first in adapters.%s.models", l.Model, cmp.Or(endpoint.Vendor, "an unknown vendor"), a.name)
	}
	// The sandbox shows ~/.env without its keys, and the agent may load another .env than the one that the router chose by.
	for _, name := range endpoint.Variables {
		if _, set := a.env.Lookup(name); !set && a.filed.Get(name) != "" {
			l.AddEnv(name + "=" + a.filed.Get(name))
		}
	}
	// Only now are the placeholders filled in the adapter's variables, which may hold the agent's key.
	filled := *a
	filled.env = a.env.With(l.Command.Env...)
	l.Sender, endpoint.Key = filled.env, filled.endpoint(l.Model).Key
	if l.APIKey != "" && l.BaseURL == "" && a.dialect.Program != "" && a.dialect.Keyed.BaseURL == "" && !strings.Contains(l.Model, "/") {
		return nil, fmt.Errorf("%s cannot tell which provider its api_key is for: set adapters.%s.models to provider/model", l.Profile.Title, a.name)
	}
	if l.APIKey != "" && a.dialect.Keyed.BaseURL != "" {
		l.BaseURL = cmp.Or(l.BaseURL, endpoint.BaseURL)
	}
	if l.BaseURL != "" && l.APIKey == "" {
		if endpoint.Key == "" && a.settings.BaseURL == "" {
			return nil, fmt.Errorf("%s's own login cannot go through the meter: set adapters.%s.api_key, or turn its meter off", l.Profile.Title, a.name)
		}
		l.APIKey = cmp.Or(endpoint.Key, "none") // a local server wants no key, but the agents insist on one
	}
	return l, a.dialect.Prepare(ctx, l)
}

// AddArgs adds arguments before the user's own.
func (l *Launch) AddArgs(args ...string) { l.Command.Args = append(args, l.Command.Args...) }

// AddEnv adds NAME=value entries, which win over the user's.
func (l *Launch) AddEnv(entries ...string) { l.Command.Env = l.Command.Env.With(entries...) }

// Write puts a file in the run's scratch folder and returns its path. content is
// bytes, or a value to write as JSON.
func (l *Launch) Write(name string, content any) (string, error) {
	return harness.WriteScratch(l.Scratch, name, content)
}

// wireModel is the model's name as its server knows it.
func (l *Launch) wireModel() string { return cmp.Or(l.Profile.Aliases[l.Model], l.Model) }

// untrusted returns the first of the repository's files that match, unless the repository is trusted.
func (l *Launch) untrusted(patterns ...string) string {
	for _, pattern := range patterns {
		if found, _ := fs.Glob(os.DirFS(l.Tree), pattern); len(found) > 0 && !l.Trusted {
			return found[0]
		}
	}
	return ""
}

// refuseHook stops a run in which the agent would start a repository's code, with no switch against that.
func (l *Launch) refuseHook(path string) error {
	if path == "" {
		return nil
	}
	return fmt.Errorf("%s would run this repository's %s unasked: read it and run `troika trust`, or use another adapter", l.Profile.Title, path)
}

// Folder is the folder that variable names, or else the one at path under the home folder.
func Folder(env environ.Env, variable, path string) string {
	return cmp.Or(env.ExpandHome(env.Get(variable)), filepath.Join(env.Home(), filepath.FromSlash(path)))
}
