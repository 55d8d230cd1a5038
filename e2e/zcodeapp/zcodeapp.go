// Package zcodeapp lays out a stand-in for ZCode's desktop app, which cannot be
// installed for tests. Its app-server is held to the vendor's protocol schemas.
package zcodeapp

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	//go:embed zcode.cjs
	server []byte
	//go:embed schema.cjs
	schema []byte
)

// Install makes dir a Linux install of the app, with the pinned Node as its executable.
func Install(t testing.TB, dir string) {
	t.Helper()
	for name, content := range map[string][]byte{"glm/zcode.cjs": server, "glm/schema.cjs": schema, "config/provider/zcode-builtin.json": []byte("{}")} {
		path := filepath.Join(dir, "resources", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, content, 0o644))
	}
	node, err := exec.LookPath("node")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(node, filepath.Join(dir, "zcode")))
}
