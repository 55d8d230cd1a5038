package worktree

import (
	"context"
	"path"
	"slices"
	"strings"

	"troika/worktree/index"
)

// Combine is Merge for a long series of merges among revisions that were lately captured
// or combined. Changes that share no path are joined from their lists of files, without git.
func (r *Repo) Combine(ctx context.Context, base, ours, theirs Revision) (merged Revision, conflicts []string, err error) {
	cover, secured := r.home.memory.covers.get(ours)
	if !secured || ours == base || theirs == base {
		return r.Merge(ctx, base, ours, theirs)
	}
	files := map[Revision][]index.Entry{}
	for _, rev := range []Revision{base, theirs, ours} {
		if files[rev], err = r.filesOf(ctx, rev); err != nil {
			return "", nil, err
		}
	}
	made, added := index.Diff(files[base], files[ours]), index.Diff(files[base], files[theirs])
	if slices.ContainsFunc(added, func(change index.Entry) bool { return touches(made, change.Path) }) {
		return r.Merge(ctx, base, ours, theirs)
	}
	// The merged list outlives theirs, and one shared path would keep all of that in memory.
	for i := range added {
		added[i].Path = strings.Clone(added[i].Path)
	}
	merged, err = r.saveRevision(ctx, fileList{ours, files[ours]}, index.Apply(files[ours], added), cover)
	return merged, nil, err
}

// touches reports whether one of the changes is at name, above it or below it.
func touches(changes []index.Entry, name string) bool {
	for above := name; above != "."; above = path.Dir(above) {
		if _, found := index.Find(changes, above); found {
			return true
		}
	}
	return len(index.Under(changes, name+"/")) > 0
}
