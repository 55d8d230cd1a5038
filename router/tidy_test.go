package router

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"troika/worktree/gittest"
)

func TestDiskCapIsAppliedSoonAfterATaskAndThenRarely(t *testing.T) {
	checkout, data := gittest.New(t, map[string]string{"a": "a"}), t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		s, err := Open(Options{Data: data})
		require.NoError(t, err)
		defer func() { require.NoError(t, s.Close()) }()
		repo, err := s.openRepo(t.Context(), Caller{Env: checkout.Env}, checkout.Path)
		require.NoError(t, err)
		cache := func(name string, age time.Duration) string {
			path, used := filepath.Join(repo.Cache(), name), time.Now().Add(-age)
			require.NoError(t, os.MkdirAll(repo.Cache(), 0o700))
			require.NoError(t, os.WriteFile(path, make([]byte, 600<<10), 0o600))
			require.NoError(t, os.Chtimes(path, used, used))
			return path
		}
		after := func(pause time.Duration) {
			time.Sleep(pause)
			synctest.Wait()
		}

		older, newer := cache("older", 2*time.Hour), cache("newer", time.Hour)
		s.capDisk(1)
		after(capDelay - time.Second)
		require.FileExists(t, older)
		after(time.Second)
		require.NoFileExists(t, older)
		require.FileExists(t, newer)

		newest := cache("newest", 0)
		s.capDisk(1)
		after(capEvery - time.Second)
		require.FileExists(t, newer)
		after(time.Second)
		require.NoFileExists(t, newer)
		require.FileExists(t, newest)
	})
}
