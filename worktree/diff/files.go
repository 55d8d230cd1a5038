package diff

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"troika/worktree/git"
)

const (
	gitlinkMode = "160000"
	noMode      = "000000"
	// binaryPast is the size from which git calls a file binary without comparing its lines.
	binaryPast = 32 << 20
)

// plain keeps the user's preferences out of a diff. Plumbing commands ignore most of them already.
func plain(store git.Dir) git.Dir {
	return store.WithEnv("GIT_DIFF_OPTS=", "GIT_LITERAL_PATHSPECS=0", "GIT_GLOB_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0").WithConfig(
		git.Setting{Key: "core.quotePath", Value: "false"},
		git.Setting{Key: "core.attributesFile", Value: os.DevNull},
		git.Setting{Key: "core.bigFileThreshold", Value: strconv.Itoa(binaryPast)},
		git.Setting{Key: "diff.suppressBlankEmpty", Value: "false"},
		git.Setting{Key: "diff.indentHeuristic", Value: "true"},
	)
}

func compare(from, to string, options ...string) []string {
	return slices.Concat([]string{"diff-tree", "-r", "-M", "-l1000", "--no-ext-diff", "--no-textconv"}, options, []string{"--end-of-options", from, to, "--"})
}

// Files lists what changed between two revisions, by path. An edit inside a
// submodule shows as a change of that file.
func Files(ctx context.Context, store git.Dir, from, to string) ([]File, error) {
	files, _, err := list(ctx, store, from, to, "--numstat")
	return files, err
}

// list also returns from with the edited submodules opened up.
func list(ctx context.Context, store git.Dir, from, to string, options ...string) ([]File, string, error) {
	for {
		files, err := listRaw(ctx, store, from, to, options...)
		if err != nil {
			return nil, "", err
		}
		opened, err := openSubmodules(ctx, store, from, files)
		if err != nil || opened == from {
			return files, from, err
		}
		from = opened
	}
}

func listRaw(ctx context.Context, store git.Dir, from, to string, options ...string) ([]File, error) {
	if from == to {
		return []File{}, nil
	}
	fields, err := plain(store).Fields(ctx, compare(from, to, append([]string{"--raw", "-z"}, options...)...)...)
	if err != nil {
		return nil, err
	}
	return parseList(fields), nil
}

func parseList(fields []string) []File {
	// Each file takes at least two fields.
	files := make([]File, 0, len(fields)/2)
	for len(fields) > 0 && strings.HasPrefix(fields[0], ":") {
		var file File
		file, fields = parseRaw(fields)
		files = append(files, file)
	}
	// The counts follow in the same order: ADDED <tab> REMOVED <tab> PATH, or no path and then two fields.
	for i := 0; len(fields) > 0 && i < len(files); i++ {
		counts := strings.SplitN(fields[0], "\t", 3)
		files[i].Binary = counts[0] == "-"
		files[i].Added, _ = strconv.Atoi(counts[0])
		files[i].Removed, _ = strconv.Atoi(counts[1])
		if fields = fields[1:]; counts[2] == "" {
			fields = fields[2:]
		}
	}
	return files
}

// parseRaw reads ":OLDMODE NEWMODE OLDID NEWID STATUS" and its one or two paths.
func parseRaw(fields []string) (File, []string) {
	parts := strings.Fields(fields[0][1:])
	file := File{Path: fields[1], Status: Modified, OldMode: parts[0], NewMode: parts[1], OldBlob: parts[2], NewBlob: parts[3]}
	fields = fields[2:]
	switch parts[4][0] {
	case 'A':
		file.Status, file.OldMode, file.OldBlob = Added, "", ""
	case 'D':
		file.Status, file.NewMode, file.NewBlob = Deleted, "", ""
	case 'R':
		file.Status, file.OldPath, file.Path, fields = Renamed, file.Path, fields[0], fields[1:]
	}
	file.Role = RoleOf(file.Path)
	return file, fields
}

// sizesOf gives the length of both sides of each file. One that is not there has 0.
func sizesOf(ctx context.Context, store git.Dir, files []File) ([][2]int, error) {
	if len(files) == 0 {
		return nil, nil
	}
	var ids strings.Builder
	for _, file := range files {
		ids.WriteString(file.OldBlob + "\n" + file.NewBlob + "\n")
	}
	output, err := store.Feed(ctx, strings.NewReader(ids.String()), "cat-file", "--buffer", "--batch-check=%(objectsize)")
	if err != nil {
		return nil, err
	}
	sizes := make([][2]int, len(files))
	for i, line := range strings.Split(output, "\n") {
		sizes[i/2][i%2], _ = strconv.Atoi(line)
	}
	return sizes, nil
}

// Sum adds files up.
func Sum(files []File) Stat {
	stat := Stat{Files: len(files)}
	for _, file := range files {
		stat.Added += file.Added
		stat.Removed += file.Removed
		for _, role := range []Role{file.Role, RoleOf(file.OldPath)} {
			stat.Tests = stat.Tests || role == Test
			stat.CI = stat.CI || role == CI
		}
	}
	return stat
}

// ErrTooLarge means that a file is past the limit that was asked for.
var ErrTooLarge = errors.New("the file is too large to show")

// Blob returns a file's content, or ErrTooLarge when it is longer than limit.
func Blob(ctx context.Context, store git.Dir, id string, limit int64) ([]byte, error) {
	if id == "" || strings.Trim(id, "0123456789abcdef") != "" {
		return nil, fmt.Errorf("%q is not a git object id", id)
	}
	// Git may read all of a blob before it writes any.
	sizes, err := sizesOf(ctx, store, []File{{NewBlob: id}})
	if err != nil {
		return nil, err
	}
	if int64(sizes[0][1]) > limit {
		return nil, ErrTooLarge
	}
	var content bytes.Buffer
	err = store.Stream(ctx, nil, &content, "cat-file", "blob", id)
	return content.Bytes(), err
}

// capped collects output, and breaks the pipe when there is too much.
type capped struct {
	bytes []byte
	room  int64
}

func (c *capped) Write(p []byte) (int, error) {
	if c.room -= int64(len(p)); c.room < 0 {
		return 0, ErrTooLarge
	}
	c.bytes = append(c.bytes, p...)
	return len(p), nil
}
