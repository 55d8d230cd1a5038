package diff

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"troika/worktree/git"
)

// change sets one path of a tree. noMode removes it.
type change struct{ path, mode, id string }

// Select returns the revision that has only the picked part of a change. A
// renamed file is picked by either name, and moves whole.
func Select(ctx context.Context, store git.Dir, from, to string, picks []Pick) (string, error) {
	files, opened, err := list(ctx, store, from, to, "--numstat")
	if err != nil {
		return "", err
	}
	whole, hunks, err := resolvePicks(files, picks)
	if err != nil {
		return "", err
	}
	var removals, additions []change
	var staying []string
	for i, file := range files {
		if !whole[i] && hunks[i] == nil {
			if file.Status == Deleted || file.Status == Renamed {
				staying = append(staying, cmp.Or(file.OldPath, file.Path))
			}
			continue
		}
		if !whole[i] {
			if file, err = withHunks(ctx, store, file, hunks[i]); err != nil {
				return "", err
			}
		}
		if file.Status == Deleted || file.Status == Renamed {
			removals = append(removals, change{cmp.Or(file.OldPath, file.Path), noMode, file.OldBlob})
		}
		if file.Status != Deleted {
			additions = append(additions, change{file.Path, file.NewMode, file.NewBlob})
		}
	}
	if err := refuseDisplacing(staying, additions); err != nil {
		return "", err
	}
	changes := slices.Concat(removals, additions)
	if opened != from {
		// A submodule stays a commit unless something in it was picked.
		modules, err := Submodules(ctx, store, from, opened)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(changes, func(c change) bool {
			return slices.ContainsFunc(modules, func(module string) bool { return strings.HasPrefix(c.path+"/", module+"/") })
		}) {
			from = opened
		}
	}
	return edit(ctx, store, from, changes)
}

// refuseDisplacing fails where a picked file and one that is to stay need one name for a file and a folder.
// Git would drop the one that is to stay.
func refuseDisplacing(staying []string, additions []change) error {
	holds := map[string]string{}
	for _, file := range staying {
		for name := file; name != "."; name = path.Dir(name) {
			holds[name] = file
		}
	}
	for _, added := range additions {
		for name := added.path; name != "."; name = path.Dir(name) {
			if file, held := holds[name]; held && (name == added.path || name == file) {
				return fmt.Errorf("%s takes the place of %s: land both, or neither", added.path, file)
			}
		}
	}
	return nil
}

// resolvePicks says, by position in files, which are picked whole and which by hunks.
func resolvePicks(files []File, picks []Pick) (whole map[int]bool, hunks map[int][]int, err error) {
	whole, hunks = map[int]bool{}, map[int][]int{}
	exactly, under := map[string]int{}, map[string][]int{}
	for i, file := range files {
		exactly[file.Path], under["."] = i, append(under["."], i)
		for _, name := range []string{file.Path, file.OldPath} {
			for ; name != "" && name != "."; name = path.Dir(name) {
				under[name] = append(under[name], i)
			}
		}
	}
	for _, pick := range picks {
		name := path.Clean(filepath.ToSlash(pick.Path))
		switch at, changed := exactly[name]; {
		case len(pick.Hunks) > 0 && changed:
			hunks[at] = append(hunks[at], pick.Hunks...)
		case pick.File && changed:
			whole[at] = true
		case len(pick.Hunks) == 0 && len(under[name]) > 0:
			for _, at := range under[name] {
				whole[at] = true
			}
		default:
			return nil, nil, fmt.Errorf("the task changed no file at %q: `troika diff` lists what it changed", pick.Path)
		}
	}
	return whole, hunks, nil
}

// withHunks returns the file with only some of its hunks applied.
func withHunks(ctx context.Context, store git.Dir, file File, picked []int) (File, error) {
	contents, err := Contents(ctx, store, []File{file})
	if err != nil {
		return File{}, err
	}
	hunks := contents[0].Hunks
	picked = slices.Compact(slices.Sorted(slices.Values(picked)))
	if picked[0] < 0 || picked[len(picked)-1] >= len(hunks) {
		return File{}, fmt.Errorf("%s has %d hunks to pick from: pick among those, or take the whole file", file.Path, len(hunks))
	}
	if len(picked) == len(hunks) {
		return file, nil
	}
	old, err := Blob(ctx, store, file.OldBlob, maxFileBytes)
	if err != nil {
		return File{}, err
	}
	lines, next := bytes.SplitAfter(old, []byte("\n")), 0
	var result bytes.Buffer
	for _, at := range picked {
		start := max(hunks[at].OldStart-1, 0)
		result.Write(bytes.Join(lines[next:start], nil))
		next = start
		for _, line := range hunks[at].Lines {
			if line.Op != "+" {
				next++
			}
			if line.Op != "-" {
				result.WriteString(line.Text)
				if !line.NoNewline {
					result.WriteByte('\n')
				}
			}
		}
	}
	result.Write(bytes.Join(lines[next:], nil))
	file.NewBlob, err = store.Feed(ctx, &result, "hash-object", "-w", "--no-filters", "--stdin")
	return file, err
}

// edit returns a tree with changes made, in order.
func edit(ctx context.Context, store git.Dir, tree string, changes []change) (string, error) {
	if len(changes) == 0 {
		return tree, nil
	}
	var lines strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&lines, "%s %s\t%s\x00", c.mode, c.id, c.path)
	}
	err := withIndex(store, func(store git.Dir) (err error) {
		if err := store.Run(ctx, "read-tree", "--end-of-options", tree); err != nil {
			return err
		}
		if err := store.Stream(ctx, strings.NewReader(lines.String()), nil, "update-index", "-z", "--index-info"); err != nil {
			return err
		}
		tree, err = store.Output(ctx, "write-tree", "--missing-ok")
		return err
	})
	return tree, err
}

// withIndex gives work an empty index of its own.
func withIndex(store git.Dir, work func(git.Dir) error) error {
	dir, err := os.MkdirTemp("", "troika-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return work(store.WithEnv("GIT_INDEX_FILE=" + filepath.Join(dir, "index")))
}
