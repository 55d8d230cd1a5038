package sandbox

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func (w *world) useTools(names ...string) {
	for _, name := range names {
		program, err := exec.LookPath(name)
		require.NoError(w, err)
		w.setEnv("PATH=" + filepath.Dir(program) + ":" + w.policy.Env.Get("PATH"))
	}
}

func (w *world) writeTree(name, content string) {
	w.write(filepath.Join(strings.TrimPrefix(w.policy.Tree, w.root), name), content)
}

func TestRealGoBuildUsesTheUsersDownloads(t *testing.T) {
	// One build cache for both kinds, as for two tasks of a repository.
	caches := t.TempDir()
	for name := range linuxKinds() {
		w := newWorld(t, name)
		w.useTools("go")
		w.policy.Caches = caches
		module := "example.com/" + name
		var archive bytes.Buffer
		files := zip.NewWriter(&archive)
		file, err := files.Create(module + "@v1.0.0/greet.go")
		require.NoError(t, err)
		fmt.Fprint(file, "package greet\nconst Word = `你好`")
		require.NoError(t, files.Close())
		download := "home/go/pkg/mod/cache/download/" + module + "/@v/v1.0.0"
		w.write(download+".zip", archive.String())
		w.write(download+".mod", "module "+module+"\n")
		w.write(download+".info", `{"Version":"v1.0.0"}`)
		w.write("home/.config/go/env", "GOPROXY=off\nGOSUMDB=off\nGOFLAGS=-mod=mod\nCGO_ENABLED=0\n")
		w.write("home/.netrc", "machine example.com login me password planted\n")
		w.writeTree("go.mod", "module app\ngo 1.22\nrequire "+module+" v1.0.0\n")
		w.writeTree("main.go", fmt.Sprintf("package main\nimport greet %q\nfunc main() { println(greet.Word) }", module))

		require.Contains(t, w.succeeds(`go build -o app . && ./app`), "你好")
		require.DirExists(t, filepath.Join(caches, "go/pkg/mod", module+"@v1.0.0"))
		require.NoDirExists(t, w.path("home/.cache"))
	}
}

func TestRealNpmInstallsFromTheUsersMirror(t *testing.T) {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	files := tar.NewWriter(compressed)
	for name, content := range map[string]string{"package.json": `{"name":"greet","version":"1.0.0"}`, "index.js": `module.exports = "你好"`} {
		require.NoError(t, files.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(content))}))
		_, err := io.WriteString(files, content)
		require.NoError(t, err)
	}
	require.NoError(t, files.Close())
	require.NoError(t, compressed.Close())
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "":
			http.Error(w, "the token got into the sandbox", http.StatusBadRequest)
		case r.URL.Path == "/greet.tgz":
			_, _ = w.Write(archive.Bytes())
		default:
			fmt.Fprintf(w, `{"name":"greet","versions":{"1.0.0":{"name":"greet","version":"1.0.0","dist":{"tarball":"http://%s/greet.tgz"}}}}`, r.Host)
		}
	}))
	t.Cleanup(mirror.Close)

	eachKind(t, func(w *world) {
		w.useTools("node", "npm")
		w.write("home/.npmrc", fmt.Sprintf("registry=%s/\n%s/:_authToken=planted\naudit=false\nupdate-notifier=false\n", mirror.URL, strings.TrimPrefix(mirror.URL, "http:")))
		w.writeTree("package.json", `{"dependencies":{"greet":"1.0.0"},"scripts":{"build":"node -p \"require('greet')\" >out.txt"}}`)
		require.Contains(w, w.succeeds(`npm install && npm run build && cat out.txt`), "你好")
		require.DirExists(w, filepath.Join(w.policy.Caches, "npm/_cacache"))
		_, err := os.Stat(w.path("home/.npm"))
		require.ErrorIs(w, err, os.ErrNotExist)
	})
}
