package config

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/approval"
)

func TestAPatternCoversWhatItPlainlyMeans(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		matches       bool
	}{
		{"app/[id]/**", "app/[id]/page.tsx", true}, {"app/[[...slug]]", "app/[[...slug]]/page.tsx", true},
		{"app/[id]/**.tsx", "app/[id]/a/page.tsx", true}, {"app/[id]", "app/[name]/page.tsx", false}, {"*.[ch]", "a/b.c", true},
		{"src/**.ts", "src/a.ts", true}, {"src/**.ts", "src/api/a.ts", true}, {"src/**.ts", "lib/a.ts", false},
	} {
		require.Equal(t, c.matches, MatchPath(c.pattern, c.name), "%s on %s", c.pattern, c.name)
		denied := approval.Rules{Deny: []string{"Edit(" + c.pattern + ")"}}.RestrictedEdits()
		require.Equal(t, c.matches, denied(c.name), "Edit(%s) on %s", c.pattern, c.name)
	}
}
