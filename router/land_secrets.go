package router

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/land"
)

// refuseSecrets fails when the change adds a line that holds a configured secret.
func (j *job) refuseSecrets(ctx context.Context, record *store.Record, change land.Change) error {
	if !j.mayHaveSecrets() {
		return nil
	}
	known := j.knowsSecrets(ctx, record)
	holds, err := j.addsSecret(ctx, change.Base.Files, change.Files)
	if err == nil && !holds && !known {
		holds, err = store.Fact[bool](j.store, heldSecretKey(j.id))
	}
	if holds {
		return Errorf(Unchecked, "the change holds one of your configured secrets; have it taken out with `troika reply`, or `troika land --anyway`")
	}
	if err != nil {
		return fmt.Errorf("look for secrets in the change: %w", err)
	}
	return nil
}

// knowsSecrets reads the secrets that the task could have come by, and reports whether all could be read.
func (j *job) knowsSecrets(ctx context.Context, record *store.Record) bool {
	recalled := j.recallSecrets(ctx, j.site, record)
	return len(j.learnSecrets(ctx, j.site)) == 0 && recalled
}

func (j *job) mayHaveSecrets() bool { return len(j.config.Credentials)+len(j.config.Adapters) > 0 }

func heldSecretKey(id task.ID) string { return "held-secret/" + string(id) }

// noteSecrets records whether a resting task's work holds a secret, while the engine knows
// them. It may be landed from a shell that lacks the variable, and under another engine.
func (j *job) noteSecrets() error {
	if !j.mayHaveSecrets() || j.secrets.Empty() {
		return nil
	}
	defer j.locks.Lock(heldSecretKey(j.id))()
	record, err := j.record()
	if err != nil || record.State == task.Landed {
		return err
	}
	held, err := store.Fact[bool](j.store, heldSecretKey(j.id))
	if err != nil || held && !j.knowsSecrets(context.Background(), record) {
		return err // a secret that cannot be read cannot be seen to have gone
	}
	for _, a := range record.Attempts {
		if holds, err := j.addsSecret(context.Background(), a.Base.Files, a.Revision); err != nil {
			return err
		} else if holds {
			return j.store.Put(heldSecretKey(j.id), true)
		}
	}
	if !held {
		return nil
	}
	return j.store.Delete(heldSecretKey(j.id))
}

// addsSecret reports whether a change adds a line that holds a secret that the engine knows.
func (j *job) addsSecret(ctx context.Context, from, to worktree.Revision) (bool, error) {
	if j.secrets.Empty() || from == to {
		return false, nil
	}
	patch, writer := io.Pipe()
	defer patch.Close()
	go func() {
		// As text, since a binary patch would hide a secret in its encoding.
		writer.CloseWithError(j.repo.Store().Stream(ctx, nil, writer, "diff-tree", "--patch", "--text", "--unified=0", "--find-renames", string(from), string(to)))
	}()
	return j.secrets.Holds(&addedLines{patch: bufio.NewReader(patch)})
}

// addedLines reads the lines that a patch adds.
type addedLines struct {
	patch   *bufio.Reader
	pending []byte
	midLine bool
	adding  bool
}

func (a *addedLines) Read(p []byte) (int, error) {
	for len(a.pending) == 0 {
		piece, err := a.patch.ReadSlice('\n')
		if len(piece) == 0 {
			return 0, err
		}
		if !a.midLine {
			piece, a.adding = bytes.CutPrefix(piece, []byte("+"))
		}
		if a.midLine = errors.Is(err, bufio.ErrBufferFull); a.adding {
			a.pending = piece
		}
	}
	n := copy(p, a.pending)
	a.pending = a.pending[n:]
	return n, nil
}
