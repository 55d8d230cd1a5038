package approval

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestColonStarRestrictsWhatStartsSo(t *testing.T) {
	p := Policy{Tree: t.TempDir(), Sandboxed: true, Rules: Rules{
		Deny: []string{"git push:*", "curl:*", "rake db:*", "git fetch origin :*", "git pull origin *:*"}, Ask: []string{"rm -rf:*"},
	}}
	for line, want := range map[string]Verdict{
		"git push": Deny, "git push origin main": Deny, "curl x": Deny, "rake db:drop": Deny, "rm -fr x": Ask,
		"git status": Allow, "rake test": Allow, "git fetch origin main": Allow, "git pull origin main": Allow, "rm x": Allow,
	} {
		verdict, reason := p.Decide(Request{Kind: Command, Detail: line})
		require.Equal(t, want, verdict, "%s: %s", line, reason)
	}
}
