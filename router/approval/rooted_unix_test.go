//go:build unix

package approval

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARootedRuleCoversTheTreeWhereItMustMeanThat(t *testing.T) {
	checkout, link := filepath.Join(t.TempDir(), "my [app]"), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Mkdir(checkout, 0o700))
	require.NoError(t, os.Symlink(checkout, link))
	for _, c := range []struct {
		pattern, path string
		denied        bool
	}{
		{"/own-src", "own-src/a", true}, {"/own-src", "web/own-src/a", false}, {"/own-src", "/own-src/a", true},
		{"/*.own", "a.own", true}, {"/*.own", "web/a.own", false}, {"/**/.env", "web/.env", true},
		{checkout + "/etc", "etc/a", true}, {checkout + "/etc", "web/etc/a", false}, {link + "/etc/*.go", "etc/a.go", true},
		{"/" + checkout + "/etc", "etc/a", true}, {checkout, "a", false}, {checkout + "/**", "a", false},
		{"/**", "a", false}, {"/**/*", "a", false}, {"/**", "/usr/a", true},
		{"/usr/**", "usr/a", false}, {"/usr/**", "/usr/a", true}, {"//usr/**", "/usr/a", true}, {"//own-src", "own-src/a", false},
	} {
		p := Policy{Tree: t.TempDir(), Checkout: checkout, Rules: Rules{Deny: []string{"Edit(" + c.pattern + ")"}}}
		verdict, _ := p.Decide(Request{Kind: Edit, Paths: []string{c.path}})
		require.Equal(t, c.denied, verdict == Deny, "%s on %s", c.pattern, c.path)
		require.Equal(t, c.denied, p.Rules.RestrictedEdits(checkout)(c.path), "%s on %s, at landing", c.pattern, c.path)
	}
}

func TestARuleThatCouldMeanEitherFolderIsPointedOut(t *testing.T) {
	checkout := t.TempDir()
	for _, name := range []string{"usr", "own-src"} {
		require.NoError(t, os.Mkdir(filepath.Join(checkout, name), 0o700))
	}
	for pattern, doubts := range map[string]int{"/usr": 1, "/usr/**": 1, "//usr": 0, "/usr/share": 0, "/etc/**": 0, "/own-src": 0, "/**": 0, "usr": 0} {
		require.Len(t, Rules{Deny: []string{"Edit(" + pattern + ")"}}.Doubts(checkout), doubts, pattern)
	}
}
