package router

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/config"
	"troika/worktree"
)

// jobAcross returns a job that began under one config, which another has since replaced.
func jobAcross(t *testing.T, before, after string) *job {
	dir := t.TempDir()
	s := &Service{options: Options{ConfigFile: filepath.Join(dir, "user.yaml")}}
	require.NoError(t, os.WriteFile(s.options.ConfigFile, []byte(before), 0o600))
	at, err := s.siteAt(Caller{}, &worktree.Repo{Root: dir, Data: dir})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(s.options.ConfigFile, []byte(after), 0o600))
	return &job{Service: s, site: at, stop: func(error) {}}
}

func TestALaterConfigOnlyNarrowsTheNetwork(t *testing.T) {
	with := func(network string) string { return "adapters: {mine: {kind: cli-stdin, bin: sh" + network + "}}" }
	const one, two = ", network: {allow: [a.test]}", ", network: {allow: [a.test, b.test]}"
	for _, change := range [][2]string{{"", one}, {two, one}, {one, two}, {one, ""}} {
		require.Equal(t, &config.Network{Allow: []string{"a.test"}}, jobAcross(t, with(change[0]), with(change[1])).network("mine"), change)
	}
	require.Equal(t, []string{}, jobAcross(t, with(one), with(", network: {allow: []}")).network("mine").Allow)
}

func TestALaterConfigOnlyAddsRestrictions(t *testing.T) {
	rules := jobAcross(t, "approvals: {deny: [rm, dd]}", "approvals: {deny: [dd, ssh], ask: [make], allow: [curl]}").approvalRules()
	require.Equal(t, []string{"rm", "dd", "ssh"}, rules.Deny)
	require.Equal(t, []string{"make"}, rules.Ask)
	require.Empty(t, rules.Allow)
}
