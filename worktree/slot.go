package worktree

import (
	"os"
	"path/filepath"
	"sync"

	"troika/worktree/index"
	"troika/worktree/scan"
)

// What a slot's folder holds. A harness is given only the tree.
const (
	treeDir      = "tree"
	recordFile   = "record.json"
	manifestFile = "manifest"
	stagedDir    = "staged"
)

// slot is the folder of one held tree.
type slot struct {
	dir string

	mu       sync.Mutex
	record   record
	released bool
	// unrecorded counts the calls of Unrecorded that are under way.
	unrecorded int
	// listings is set during a release, whose two looks at the files can be one.
	listings *scan.Listings
}

// record is what a tree needs after a restart, beside its manifest. A spare has none.
type record struct {
	Owner string `json:"owner"`
	Base  Base   `json:"base"`
	// Start is the revision that Troika last put there.
	Start   Revision `json:"start"`
	Modules []module `json:"modules,omitempty"`

	// Copied and Made are the paths that came from the checkout, and from setup or checks.
	Copied []string `json:"copied,omitempty"`
	Made   []string `json:"made,omitempty"`
	// Leftovers are unignored files that checks made. One that is written again counts as work.
	Leftovers map[string]index.Stamp `json:"leftovers,omitempty"`
	// Unrecordable holds the signature of each path of that kind which setup or checks made. One that changes counts as work.
	Unrecordable map[string]string `json:"unrecordable,omitempty"`
	// LeftOut is the work that the last capture could not put in a revision.
	LeftOut []string `json:"left_out,omitempty"`
	// Deleted are files that the tree started with and lost. If one comes back it counts, ignored or not.
	Deleted []string `json:"deleted,omitempty"`
	// Setup is the key of the last setup, or setupUnfinished.
	Setup string `json:"setup,omitempty"`
	// Frozen, when set, is the tree's work: whatever differs on disk is a check's, or a reset cut short.
	Frozen Revision `json:"frozen,omitempty"`
	// Ignored is what was ignored when the freeze began.
	Ignored []string `json:"ignored,omitempty"`

	// Repositories holds the signature of each .git as Troika wrote it.
	Repositories map[string]string `json:"repositories,omitempty"`
	// IndexStamp is that of the private index as Troika wrote it.
	IndexStamp index.Stamp `json:"index_stamp"`
}

func (s *slot) save() error { return writeJSON(filepath.Join(s.dir, recordFile), s.record) }

// manifest is what is in a tree as of the last look, with submodules' files spelled out.
type manifest struct {
	fileList
	// flavor is that of the layout under which the files were written.
	flavor string
}

func (r *Repo) readManifest(dir string) (manifest, error) {
	file, err := index.Read(filepath.Join(dir, manifestFile), r.layout.hash)
	if err != nil {
		return manifest{}, err
	}
	if len(file.Note) < digestLength {
		return manifest{}, index.ErrUnreadable
	}
	return manifest{fileList{Revision(file.Note[digestLength:]), file.Entries}, file.Note[:digestLength]}, nil
}

func (r *Repo) writeManifest(dir string, m manifest) error {
	path := filepath.Join(dir, manifestFile)
	if err := (index.File{Entries: m.files, Note: m.flavor + string(m.rev)}).Write(path+".new", 0o600, r.layout.hash); err != nil {
		return err
	}
	// Renaming over a file makes ext4 write the new one out, which takes longer than all else here.
	// A manifest that a crash loses costs only time.
	_ = os.Remove(path)
	return os.Rename(path+".new", path)
}
