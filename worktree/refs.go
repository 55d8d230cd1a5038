package worktree

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"troika/worktree/git"
	"troika/worktree/index"
	"troika/worktree/scan"
)

const (
	branchPrefix = "refs/heads/"
	// anchorPrefix is the one place where Troika writes in the user's repository.
	anchorPrefix = "refs/troika/"
)

// head returns the checkout's branch, which is "" when detached, and its commit.
func (r *Repo) head(ctx context.Context) (branch, commit string, err error) {
	commit = strings.TrimSpace(readText(filepath.Join(r.layout.gitDir, "HEAD")))
	if name, ok := strings.CutPrefix(commit, "ref: "+branchPrefix); ok {
		branch, commit = name, r.readRef(branchPrefix+name)
	}
	if id, err := hex.DecodeString(commit); err == nil && len(id) == r.layout.hash.Size() {
		return branch, commit, nil
	}
	branch, commit, err = r.resolve(ctx, "HEAD")
	if git.Exited(err, 1) {
		return "", "", ErrNoCommits
	}
	return branch, commit, err
}

// readRef returns what a ref holds, or "" when only git could tell.
func (r *Repo) readRef(name string) string {
	if loose := readText(filepath.Join(r.CommonDir, name)); loose != "" {
		return strings.TrimSpace(loose)
	}
	packed, err := os.Open(filepath.Join(r.CommonDir, "packed-refs"))
	if err != nil {
		return ""
	}
	defer packed.Close()
	ending := []byte(" " + name)
	for lines := bufio.NewScanner(packed); lines.Scan(); {
		if id, found := bytes.CutSuffix(lines.Bytes(), ending); found {
			return string(id)
		}
	}
	return ""
}

// resolve returns the commit that name means, and the branch if it names one.
func (r *Repo) resolve(ctx context.Context, name string) (branch, commit string, err error) {
	commit, err = r.Checkout().Output(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	if err != nil {
		return "", "", err
	}
	full, err := r.Checkout().Output(ctx, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name)
	if short, ok := strings.CutPrefix(full, branchPrefix); ok {
		branch = short
	}
	return branch, commit, err
}

// refList is the user's branches and tags as a packed-refs file, and the stamps that vouch for it.
type refList struct {
	text   string
	stamps map[string]index.Stamp
}

// PackedRefs lists the refs that a private git should know, so that `git describe` and `git diff origin/main` work there.
func (r *Repo) PackedRefs(ctx context.Context) (string, error) {
	now, settled := time.Now(), true
	stamps := map[string]index.Stamp{}
	note := func(path string) {
		stamps[path] = scan.Stamp(path)
		settled = settled && stamps[path].Settled(now)
	}
	note(filepath.Join(r.CommonDir, "packed-refs"))
	// Git moves a ref by renaming a file, which shows in its folder.
	for _, dir := range []string{"refs/heads", "refs/remotes", "refs/tags", "reftable"} {
		_ = filepath.WalkDir(filepath.Join(r.CommonDir, dir), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				note(path)
			}
			return nil
		})
	}
	if known := r.home.memory.refs.Load(); known != nil && maps.Equal(known.stamps, stamps) {
		return known.text, nil
	}
	var text strings.Builder
	// Told that they are in order, git looks a ref up without reading them all.
	text.WriteString("# pack-refs with: sorted \n")
	err := r.Checkout().Stream(ctx, nil, &text, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	if err == nil && settled {
		r.home.memory.refs.Store(&refList{text: text.String(), stamps: stamps})
	}
	return text.String(), err
}

// anchor keeps a start commit from the user's `git gc`, since saved work borrows
// its objects. Anchors that the new one covers are dropped in the background.
func (r *Repo) anchor(ctx context.Context, commit string) error {
	anchored := func() bool { return r.readRef(anchorPrefix+commit) == commit }
	if anchored() {
		return nil
	}
	r.home.anchoring.Lock()
	defer r.home.anchoring.Unlock()
	if anchored() {
		return nil
	}
	_ = os.Remove(filepath.Join(r.CommonDir, anchorPrefix+commit+".lock")) // only a power cut leaves one
	if err := r.quietCheckout().Run(ctx, "update-ref", anchorPrefix+commit, commit); err != nil {
		return fmt.Errorf("pin the start commit: %w", err)
	}
	r.home.manager.spawn(func(ctx context.Context) {
		if pause(ctx, settleDelay) {
			// A needless anchor does no harm, and the next new one drops it.
			_ = r.dropAnchorsUnder(context.WithoutCancel(ctx), commit)
		}
	})
	return nil
}

// Lacks reports whether a start commit is gone, as when another repository has taken this one's place.
func (r *Repo) Lacks(ctx context.Context, commit string) bool {
	// The usual answer needs no process.
	return r.readRef(anchorPrefix+commit) != commit && git.Exited(r.Store().Run(ctx, "cat-file", "-e", commit), 1)
}

func (r *Repo) dropAnchorsUnder(ctx context.Context, commit string) error {
	r.home.anchoring.Lock()
	defer r.home.anchoring.Unlock()
	listed, err := r.Checkout().Output(ctx, "for-each-ref", "--merged="+commit, "--format=%(refname)", anchorPrefix)
	covered, kept := strings.Fields(listed), anchorPrefix+commit
	if err != nil || !slices.Contains(covered, kept) {
		return err
	}
	var orders strings.Builder
	for _, name := range covered {
		// Git locks packed-refs to delete any ref, and a power cut would leave that lock in the user's way.
		if name != kept && (os.Remove(filepath.Join(r.CommonDir, name)) != nil || r.readRef(name) != "") {
			orders.WriteString("delete " + name + "\n")
		}
	}
	if orders.Len() == 0 {
		return nil
	}
	return r.quietCheckout().Stream(ctx, strings.NewReader(orders.String()), nil, "update-ref", "--stdin")
}

func (r *Repo) quietCheckout() git.Dir {
	return r.Checkout().WithConfig(git.Setting{Key: "core.hooksPath", Value: r.path(storeDir, "HEAD")})
}

// pin writes the ref refs/keep/NAME/REV in the store, and waits for the disk if asked.
func (r *Repo) pin(name string, rev Revision, durable bool) error {
	path := r.path(storeDir, "refs", "keep", safeName(name), string(rev))
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return r.publish(path, durable, func(file *os.File) error {
		_, err := file.WriteString(string(rev) + "\n")
		return err
	})
}

// safeName turns any name into one that a ref and a file may have.
func safeName(name string) string {
	safe := strings.Map(func(c rune) rune {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' {
			return c
		}
		return '_'
	}, name)
	if safe == name && name != "" && len(name) <= 64 {
		return name
	}
	return safe[:min(len(safe), 40)] + "_" + digest(name)
}
