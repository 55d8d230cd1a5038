package index_test

import (
	"crypto"
	"encoding/hex"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/worktree/gittest"
	"troika/worktree/index"
)

func TestGitAndWeReadEachOther(t *testing.T) {
	repo := gittest.New(t, map[string]string{"a.b": "", "a/b": "", "a0": "", "中文/" + strings.Repeat("x", 150): "", "中文/y": "", "z": ""})
	path, listed := repo.Join(".git/index"), repo.Git("ls-files", "--stage")
	for _, version := range []string{"2", "3", "4"} {
		repo.Git("update-index", "--index-version", version)
		file, err := index.Read(path, crypto.SHA1)
		require.NoError(t, err)
		require.Equal(t, repo.Git("write-tree"), hex.EncodeToString([]byte(index.HashTree(crypto.SHA1, "", file.Entries, nil))))

		file.Note, file.Entries[0].Marks = "note", index.Touched
		require.NoError(t, file.Write(path, 0o644, crypto.SHA1))
		again, err := index.Read(path, crypto.SHA1)
		require.NoError(t, err)
		require.Equal(t, file, again)
		require.Equal(t, listed, repo.Git("ls-files", "--stage"))
		repo.Git("fsck")
		repo.Git("read-tree", "HEAD")
	}
}

func TestAStampSettlesOnceTheClockHasMoved(t *testing.T) {
	fine, coarse := index.Stamp{ChangedSec: 100, ChangedNano: 1, ModifiedSec: 5}, index.Stamp{ModifiedSec: 100}
	require.False(t, fine.Settled(time.Unix(100, 1000)))
	require.True(t, fine.Settled(time.Unix(101, 0)))
	require.False(t, coarse.Settled(time.Unix(101, 0)))
	require.True(t, coarse.Settled(time.Unix(103, 0)))
}

// A harness writes the index that this reads.
func FuzzRead(f *testing.F) {
	sample := f.TempDir() + "/index"
	require.NoError(f, index.File{Note: "note", Entries: []index.Entry{{Path: "a", ID: strings.Repeat("i", 20), Marks: index.Absent}}}.Write(sample, 0o600, crypto.SHA1))
	whole, err := os.ReadFile(sample)
	require.NoError(f, err)
	for size := 0; size <= len(whole); size += 7 {
		f.Add(whole[:size])
	}
	f.Add(append([]byte("DIRC\x00\x00\x00\x04"), whole[8:]...))
	f.Fuzz(func(t *testing.T, content []byte) {
		path := t.TempDir() + "/index"
		require.NoError(t, os.WriteFile(path, content, 0o600))
		file, err := index.Read(path, crypto.SHA1)
		if err != nil {
			require.ErrorIs(t, err, index.ErrUnreadable)
		}
		for i := 1; i < len(file.Entries); i++ {
			require.Less(t, file.Entries[i-1].Path, file.Entries[i].Path)
		}
	})
}
