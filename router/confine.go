package router

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"troika/credentials/environ"
	"troika/router/excerpt"
	"troika/router/run"
	"troika/worktree/sandbox"
)

// keptOutput is how much of the end of a command's output is kept.
const keptOutput = 16 << 10

// proxied returns the sender's environment with the proxy configured for an
// adapter, or for all when adapter is empty. Loopback is always exempt.
func (at *site) proxied(adapter string) environ.Env {
	env := at.Env
	exempt := "localhost,127.0.0.1,::1"
	if proxy := cmp.Or(at.config.Adapters[adapter].Proxy, at.config.Proxy); proxy != "" {
		for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
			env = env.With(name+"="+proxy, strings.ToLower(name)+"="+proxy)
		}
	}
	if own := cmp.Or(env.Get("NO_PROXY"), env.Get("no_proxy")); own != "" {
		exempt = own + "," + exempt
	}
	return env.With("NO_PROXY="+exempt, "no_proxy="+exempt)
}

// basePolicy confines a program to a tree, with the user's grants and no vendor's login.
func (s *Service) basePolicy(at *site, harnesses []run.Harness, tree, temp string) sandbox.Policy {
	grants := at.config.Sandbox
	policy := sandbox.Policy{
		Tree: tree, Temp: temp, Env: at.proxied(""), PassEnv: slices.Clone(grants.Env),
		Read: at.expandHomes(grants.Read), Write: at.expandHomes(grants.Write), Sockets: at.expandHomes(grants.Sockets),
		Hide: slices.Concat([]string{s.options.Data, s.options.ConfigFile}, s.options.Hidden, s.options.Catalog.Logins(at.Env)),
	}
	for _, harness := range harnesses {
		policy.Hide = append(policy.Hide, harness.Profile().Needs.State...)
	}
	for _, source := range at.config.Credentials {
		if source.FromFile != "" {
			policy.Hide = append(policy.Hide, at.Env.ExpandHome(source.FromFile))
		}
	}
	if at.repo != nil {
		policy.Checkout, policy.Caches = at.repo.Root, at.repo.Cache()
		policy.Read = append(policy.Read, at.repo.Borrowed()...)
	}
	return policy
}

// harnessPolicy is basePolicy with what one harness needs of its own.
func (s *Service) harnessPolicy(at *site, harnesses []run.Harness, profile run.Profile, tree, temp string) sandbox.Policy {
	policy, needs := s.basePolicy(at, harnesses, tree, temp), profile.Needs
	policy.Env = at.proxied(profile.Name)
	policy.Hide = slices.DeleteFunc(policy.Hide, func(path string) bool {
		return slices.Contains(needs.State, path) || slices.Contains(needs.Settings, path)
	})
	if len(needs.Withheld) > 0 && sandbox.Available().Blanks() {
		policy.Hide = append(policy.Hide, needs.Withheld...)
	}
	policy.Write = append(policy.Write, needs.State...)
	policy.Protect = needs.Settings
	policy.PassEnv = append(policy.PassEnv, needs.Env...)
	return policy
}

func (at *site) expandHomes(paths []string) []string {
	expanded := make([]string, len(paths))
	for i, path := range paths {
		expanded[i] = at.Env.ExpandHome(path)
	}
	return expanded
}

// withSlot gives a program a number that no other running one has.
func withSlot(policy *sandbox.Policy, slot int) {
	policy.Env = policy.Env.With("TROIKA_SLOT=" + strconv.Itoa(slot))
	policy.PassEnv = append(policy.PassEnv, "TROIKA_SLOT")
}

// confinement says what an attempt on this harness really gets.
func confinement(profile run.Profile) string {
	if profile.Outside {
		return "none: the program runs outside Troika"
	}
	return sandbox.Available().String()
}

func startConfined(policy sandbox.Policy, command run.Command) (run.Process, error) {
	process, err := sandbox.Start(policy, sandbox.Command{Path: command.Path, Args: command.Args, Env: command.Env})
	if err != nil {
		return nil, err
	}
	return process, nil
}

// shell runs a script of the user's config in a tree, confined, and returns the
// end of its output. adjust may widen the policy.
func (j *job) shell(ctx context.Context, tree, script string, adjust func(*sandbox.Policy)) (output string, ok bool, err error) {
	if err := os.MkdirAll(j.folder(j.id), 0o700); err != nil {
		return "", false, err
	}
	temp, err := os.MkdirTemp(j.folder(j.id), "shell")
	if err != nil {
		return "", false, err
	}
	defer os.RemoveAll(temp)
	slot, release := j.numbers.Take()
	defer release()
	policy := j.basePolicy(j.site, j.candidates, tree, temp)
	if withSlot(&policy, slot); adjust != nil {
		adjust(&policy)
	}
	command := sandbox.Shell(policy.Env, script)
	command.MergeOutput = true
	process, err := sandbox.Start(policy, command)
	if err != nil {
		return "", false, fmt.Errorf("start `%s`: %w", script, err)
	}
	defer context.AfterFunc(ctx, process.Stop)()
	_ = process.Stdin().Close()
	end := excerpt.Tail{Limit: keptOutput}
	_, _ = io.Copy(&end, process.Stdout()) // the exit code says how it went
	ok = process.Wait() == 0
	if output = j.Mask(end.String()); !ok {
		j.explainDenial(policy, output)
	}
	return output, ok, context.Cause(ctx)
}
