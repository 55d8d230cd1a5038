//go:build unix

package approval

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLinksAreFollowed(t *testing.T) {
	p := newPolicy(t)
	for name, target := range map[string]string{
		"src/leak.go": "../../secret", "out": "..", "dangling": "../new", "alias.go": "main.go", ".claude": "web", "hidden": ".env", "../door": p.Tree,
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(p.Tree, name)))
	}
	real := p.Tree
	p.Tree = filepath.Join(p.Tree, "../door")
	for path, want := range map[string]Verdict{
		"alias.go": Allow, real + "/main.go": Allow, p.Tree + "/main.go": Allow,
		"src/leak.go": Ask, "out/x": Ask, "out/../x": Ask, "dangling": Ask, "web/settings.json": Ask,
	} {
		got, _ := p.Decide(Request{Kind: Edit, Paths: []string{path}})
		require.Equal(t, want, got, path)
	}
	expect(t, p, Ask, "cat src/leak.go\ncat src/*.go\ncd out && ls\ngrep -R x src\nfind -L .")
	expect(t, p, Deny, "cat hidden")
}
