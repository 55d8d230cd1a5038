package approval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"troika/worktree/ignore"
	"troika/worktree/index"
	"troika/worktree/scan"
)

// guardsReading reports whether any deny or ask rule is a Read rule.
func (j *judge) guardsReading() bool {
	return slices.ContainsFunc(slices.Concat(j.deny, j.ask), func(r rule) bool { return r.files == Read })
}

func (j *judge) mayReadAnything() {
	j.restrict(func(r rule) match { return possibleIf(r.files == Read) })
}

// restrictNamed asks about a program that is handed a file under a Read rule, whatever it does with it.
func (j *judge) restrictNamed(c call) {
	if !j.guardsReading() {
		return
	}
	for _, dir := range c.dirs {
		for _, operand := range operands(c.words[1:], false) {
			paths, _ := j.tree.expand(dir, operand)
			for _, path := range paths {
				if file := j.tree.locate(dir, path); file.exists {
					j.restrict(func(r rule) match { return possibleIf(r.covers(Read, file)) })
				}
			}
		}
	}
}

// restrictSearching holds the files that a call would search against the Read rules.
func (j *judge) restrictSearching(c call) {
	search, from := searchOf(c)
	if search == nil || !j.guardsReading() {
		return
	}
	for _, dir := range c.dirs {
		for _, start := range from {
			paths, known := j.tree.expand(dir, start)
			if !known {
				j.mayReadAnything()
			}
			for _, path := range paths {
				j.restrictSearch(search, j.tree.locate(dir, path))
			}
		}
	}
}

// restrictSearch names the file in its reason, so that the harness can search again without it.
func (j *judge) restrictSearch(search *Search, folder location) {
	if !j.guardsReading() || !j.tree.mayBeFolder(folder) {
		return
	}
	if !folder.inside {
		j.mayReadAnything()
		return
	}
	files, err := j.filesUnder(folder.real, search.skipsIgnored)
	if err != nil {
		j.mayReadAnything()
	}
	for verdict, rules := range j.restrictions() {
		for _, r := range rules {
			if at := slices.IndexFunc(files, func(file index.Entry) bool {
				return r.covers(Read, location{real: file.Path}) && search.opens(file.Path)
			}); at >= 0 {
				j.note(Verdict(verdict), fmt.Sprintf("rule: %s; leave %s out of the search", r.text, files[at].Path))
			}
		}
	}
}

// filesUnder lists the tree at most twice for a request, however many folders that names.
func (j *judge) filesUnder(folder string, skipIgnored bool) ([]index.Entry, error) {
	list := func(all bool) ([]index.Entry, error) {
		if files, listed := j.listings[all]; listed {
			return files, nil
		}
		found, err := scan.Folder{
			Root:   j.tree.root,
			Rules:  ignore.New(func() string { return "" }, false),
			Skip:   func(string, index.Stamp) bool { return false },
			Forced: func(string) bool { return all },
		}.Scan(context.Background())
		if err == nil {
			j.listings[all] = found.Suspects
		}
		return found.Suspects, err
	}
	prefix := strings.TrimPrefix(folder+"/", "./")
	files, err := list(!skipIgnored)
	// An ignored folder is searched when it is named.
	if files = index.Under(files, prefix); len(files) == 0 && err == nil {
		files, err = list(true)
		files = index.Under(files, prefix)
	}
	return files, err
}
