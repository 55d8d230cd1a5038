package worktree

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"strings"

	"troika/worktree/git"
	"troika/worktree/index"
)

// hashAroundMisencoded is hashFiles after git has refused. A harness writes UTF-8
// even where working-tree-encoding asks for UTF-16, and that must not keep all its
// work from being saved. Stored as it is, such a file is checked out in the right encoding.
func (r *Repo) hashAroundMisencoded(ctx context.Context, dir string, door git.Dir, entries []index.Entry, refusal error) error {
	var paths, attributes strings.Builder
	for _, entry := range entries {
		paths.WriteString(entry.Path + "\x00")
	}
	if door.Stream(ctx, strings.NewReader(paths.String()), &attributes, "check-attr", "-z", "--stdin", "working-tree-encoding", "filter") != nil {
		return refusal
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	// PATH NAME VALUE, twice for each file
	fields := strings.Split(attributes.String(), "\x00")
	var rest []index.Entry
	for i, entry := range entries {
		// A filter may encrypt, so no file gets past one.
		if encoding, filter := fields[6*i+2], fields[6*i+5]; encoding != "unspecified" && filter == "unspecified" {
			content, mode := readSmallFile(root, entry.Path)
			if mode != 0 && door.Stream(ctx, bytes.NewReader(content), nil, "hash-object", "-w", "--stdin", "--path="+entry.Path) != nil {
				id, err := r.writeObject("blob", content)
				if err := cmp.Or(err, context.Cause(ctx)); err != nil {
					return err
				}
				entries[i] = withContent(entry, index.Entry{ID: fromHex(id), Mode: cmp.Or(entry.Mode, index.Regular)})
				continue
			}
		}
		rest = append(rest, entry)
	}
	if len(rest) == len(entries) {
		return refusal
	}
	if len(rest) > 0 {
		err = r.hashFiles(ctx, dir, door, rest)
	}
	for i := range entries {
		if hashed, ok := index.Find(rest, entries[i].Path); ok {
			entries[i] = hashed
		}
	}
	return err
}
