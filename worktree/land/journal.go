package land

import (
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
)

// A record's file name ends in its state, so that changing it needs no free space.
const (
	pending = ".pending"
	done    = ".done"
)

// record is the journal's entry for one step, written before the step touches anything.
type record struct {
	Settled
	Branch    string `json:"branch"`
	Root      string `json:"root"`
	GitDir    string `json:"git_dir"`
	CommonDir string `json:"common_dir"`
	// NewTip is empty when the branch stays at OldTip.
	OldTip string `json:"old_tip"`
	NewTip string `json:"new_tip"`
	// Index is what the index must take on when the branch moves.
	Index Shift `json:"index"`
	// Files is set once the stage is complete, before the first swap.
	Files []stagedFile `json:"files"`
}

func newRecord(next *step, undo bool) *record {
	return &record{
		Settled: Settled{Landing: next.Landing, Undone: undo},
		Branch:  next.branch, Root: next.root, GitDir: next.gitDir, CommonDir: next.commonDir,
		OldTip: next.tip, NewTip: next.newTip, Index: next.index.shift,
	}
}

func (r *record) stage() stage { return stage{root: r.Root, gitDir: r.GitDir} }

func (r *record) indexLock() string { return filepath.Join(r.GitDir, "index.lock") }

// reason is the step's line in the reflog.
func (r *record) reason() string {
	if r.Undone {
		return "troika: undo " + r.Landing.ID
	}
	return "troika: land " + r.Landing.ID
}

func (s *session) journal() string { return filepath.Join(s.dir, "journal") }

func (s *session) recordFile(id, state string) string {
	return filepath.Join(s.journal(), url.QueryEscape(id)+state)
}

// save writes a pending record whole. A durable one also survives a power cut.
func (s *session) save(r *record, durable bool) error {
	file, err := os.Create(filepath.Join(s.journal(), "draft"))
	if err != nil {
		return err
	}
	if err = json.NewEncoder(file).Encode(r); err == nil && durable {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), s.recordFile(r.Landing.ID, pending)); err != nil || !durable {
		return err
	}
	s.flushJournal()
	return nil
}

func (s *session) flushJournal() {
	if dir, err := os.Open(s.journal()); err == nil {
		_ = dir.Sync() // Windows cannot flush a folder, and need not.
		dir.Close()
	}
}

func readRecord(file string) (*record, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var r record
	return &r, json.Unmarshal(content, &r)
}

// records returns the journal's entries in one state. It drops one that a power
// cut left unreadable: that was not yet durable, so no file had been swapped.
func (s *session) records(state string) ([]*record, error) {
	items, err := os.ReadDir(s.journal())
	var found []*record
	for _, item := range items {
		if filepath.Ext(item.Name()) != state {
			continue
		}
		file := filepath.Join(s.journal(), item.Name())
		r, err := readRecord(file)
		if _, torn := errors.AsType[*json.SyntaxError](err); torn {
			err = os.Remove(file)
		} else if err == nil {
			found = append(found, r)
		}
		if err != nil && !absent(err) {
			return nil, err
		}
	}
	return found, err
}
