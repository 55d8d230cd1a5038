// Package worktree gives each attempt a throwaway copy of the user's work, and
// saves what becomes of it, without touching the user's checkout.
package worktree

// Revision is the id of a git tree in a repository's store: an exact set of files.
type Revision string

// Base is what a task started from.
type Base struct {
	// Branch is where the task lands, without refs/heads/. It is empty on a detached HEAD.
	Branch string `json:"branch"`
	// Head is the commit under the snapshot.
	Head string `json:"head"`
	// Files is Head plus the user's uncommitted, unignored work.
	Files Revision `json:"files"`
	// Dirty says that Files differs from Head.
	Dirty bool `json:"dirty"`
}
