package glob

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMatcher(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		matches       bool
	}{
		{"*.go", "a/b.go", true}, {"*.go", "a/b.gold", false}, {"Dockerfile*", "Dockerfile", true}, {"auth*", "src/Auth/login.ts", true},
		{"web/", "apps/web/a", true}, {"./web", "web/a", true}, {"./web", "apps/web/a", false}, {"/web", "apps/web/a", false},
		{"web/**", "web/", true}, {"web/*.ts", "web/", false}, {".", "a/b", true}, {"文档", "文档/说明.md", true},
	} {
		require.Equal(t, c.matches, Matcher(c.pattern)(c.name), "%s on %s", c.pattern, c.name)
	}
}
