package land

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"troika/credentials/environ"
	"troika/worktree"
)

// PullRequest pushes the change as one commit on the branch troika/ID, opens a
// pull request through gh and returns its address. The commit sits on the
// remote's own tip, so neither the user's uncommitted work nor their unpushed
// commits leave the machine. Called again, it updates the same pull request.
func PullRequest(ctx context.Context, repo *worktree.Repo, change Change, env environ.Env) (url string, err error) {
	message, err := change.message(ctx, repo)
	if err != nil {
		return "", err
	}
	s := newSession(repo)
	gh := forge{dir: repo.Root, env: env}
	if err := errors.Join(s.refuseSubmodules(ctx, change), repo.LendLargeFiles()); err != nil {
		return "", err
	}
	at, err := s.describe(ctx, change.Base.Branch, change.Base.Head)
	if err != nil {
		return "", err
	}
	up, err := upstreamOf(repo, change.Base.Branch)
	if err != nil {
		return "", err
	}
	// A branch that no pull request follows would be litter, so gh is asked first.
	at.branch = "troika/" + change.ID
	if url, err = gh.run(ctx, "", "pr", "list", "--head", at.branch, "--json", "url", "--jq", ".[].url"); err != nil {
		return "", err
	}
	if at.tip, at.tipTree, err = s.fetchBase(ctx, &up); err != nil {
		return "", err
	}
	commit, err := s.sealOnRemote(ctx, at, up, change, message)
	if err != nil {
		return "", err
	}
	again, err := s.push(ctx, at, up.pushTo, commit)
	if err != nil {
		return "", err
	}
	if again && url != "" {
		return url, nil
	}
	title, body, _ := strings.Cut(message, "\n")
	return gh.run(ctx, strings.TrimSpace(body), "pr", "create", "--base", up.branch, "--head", up.owner+at.branch, "--title="+title, "--body-file", "-")
}

// upstream is where a pull request goes.
type upstream struct {
	remote, branch, pushTo string
	// owner is "NAME:" where the head may be in a fork.
	owner string
}

func upstreamOf(repo *worktree.Repo, branch string) (upstream, error) {
	var remotes []string
	for _, entry := range repo.Settings() {
		if name, ok := strings.CutPrefix(entry.Key, "remote."); ok && strings.HasSuffix(name, ".url") {
			remotes = append(remotes, strings.TrimSuffix(name, ".url"))
		}
	}
	if len(remotes) == 0 {
		return upstream{}, errors.New("the repository has no remote to push to: add one with `git remote add origin URL`")
	}
	section := "branch." + branch
	up := upstream{remote: repo.Setting(section + ".remote"), branch: strings.TrimPrefix(cmp.Or(repo.Setting(section+".merge"), branch), "refs/heads/")}
	if !slices.Contains(remotes, up.remote) {
		up.remote = remotes[max(0, slices.Index(remotes, "origin"))]
	}
	up.pushTo = cmp.Or(repo.Setting(section+".pushremote"), repo.Setting("remote.pushdefault"), up.remote)
	address := strings.FieldsFunc(repo.Setting("remote."+up.pushTo+".url"), func(r rune) bool { return r == '/' || r == ':' })
	if len(remotes) > 1 && len(address) > 2 {
		up.owner = address[len(address)-2] + ":"
	}
	return up, nil
}

// fetchBase returns the tip of the remote's branch, or of its default branch if it lacks that one.
func (s *session) fetchBase(ctx context.Context, up *upstream) (string, worktree.Revision, error) {
	out, err := s.user.Output(ctx, "ls-remote", "--symref", "--", up.remote, "HEAD", "refs/heads/"+up.branch)
	if err != nil {
		return "", "", fmt.Errorf("reach %s: %w", up.remote, err)
	}
	tips, usual := map[string]string{}, ""
	for line := range strings.SplitSeq(out, "\n") {
		value, ref, _ := strings.Cut(line, "\t")
		if name, ok := strings.CutPrefix(value, "ref: refs/heads/"); ok {
			usual = name
		} else {
			tips[ref] = value
		}
	}
	tip := tips["refs/heads/"+up.branch]
	if tip == "" {
		up.branch, tip = usual, tips["HEAD"]
	}
	if tip == "" || up.branch == "" {
		return "", "", fmt.Errorf("%s has no branch to open a pull request against: push yours first", up.remote)
	}
	// Only objects are fetched: the user's view of the remote, which --force-with-lease relies on, stays.
	err = s.user.Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=", "--", up.remote, refName(up.branch))
	if err != nil {
		return "", "", err
	}
	tree, err := s.user.Output(ctx, "rev-parse", tip+"^{tree}")
	return tip, worktree.Revision(tree), err
}

func (s *session) sealOnRemote(ctx context.Context, at target, up upstream, change Change, message string) (string, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	tree, conflicts, err := s.repo.Merge(ctx, change.Base.Files, at.tipTree, change.Files, everyFile)
	switch {
	case err != nil:
		return "", err
	case len(conflicts) > 0:
		return "", fmt.Errorf("the change to %s does not fit %s/%s: commit and push the work that it builds on, or land it here", list(conflicts), up.remote, up.branch)
	case tree == at.tipTree:
		return "", fmt.Errorf("%s/%s already holds this change", up.remote, up.branch)
	}
	made, err := s.seal(ctx, at, tree, change, message)
	return made.commit, err
}

// push replaces only a commit that Troika pushed itself, and reports whether there was one.
func (s *session) push(ctx context.Context, at target, remote, commit string) (again bool, err error) {
	ref := refName(at.branch)
	out, err := s.user.Output(ctx, "ls-remote", "--", remote, ref)
	if err != nil {
		return false, err
	}
	there, _, _ := strings.Cut(out, "\t")
	ledger := filepath.Join(s.dir, "pushed-"+url.QueryEscape(at.branch))
	pushed, _ := os.ReadFile(ledger)
	if !bytes.Contains(pushed, []byte(there)) {
		return false, fmt.Errorf("%s on %s has commits that somebody else made: update that branch by hand", at.branch, remote)
	}
	if err := os.WriteFile(ledger, append(pushed, commit+"\n"...), 0o600); err != nil {
		return false, err
	}
	// The user's pre-push hook runs, which is also how LFS uploads.
	return there != "", withHooks(s.user, at.hooks).Tethered().
		Run(ctx, "push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", "--force-with-lease="+ref+":"+there, "--", remote, commit+":"+ref)
}

// forge is the GitHub CLI in a checkout.
type forge struct {
	dir string
	env environ.Env
}

// run returns the last line that gh prints.
func (f forge) run(ctx context.Context, stdin string, args ...string) (string, error) {
	program, err := f.env.LookPath("gh")
	if err != nil {
		return "", errors.New("a pull request needs the GitHub CLI: install it from https://cli.github.com and run `gh auth login`")
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = f.dir, f.env.With("GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "NO_COLOR=1")
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("gh %s %s failed (%w): %s", args[0], args[1], err, strings.TrimSpace(stderr.String()))
	}
	out = bytes.TrimSpace(out)
	return string(out[bytes.LastIndexByte(out, '\n')+1:]), nil
}
