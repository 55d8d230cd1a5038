package approval

import (
	"fmt"
	"slices"
	"strings"
)

func (j *judge) command(request Request) {
	line := parseScript(request.Detail, request.Dir, request.Shell)
	j.restrict(func(r rule) match { return certainIf(r.foundIn(request.Detail)) })
	for _, c := range line.calls {
		j.restrict(func(r rule) match { return r.restricts(c) })
	}
	if j.allowedWhole(line, request.Dir) {
		return
	}
	if line.unknown != "" {
		if j.routine && len(j.deny)+len(j.ask) == 0 {
			j.needsLeave(line.unknown)
		} else {
			j.note(Ask, line.unknown)
		}
	}
	if line.effect != "" {
		j.needsSandbox(line.effect)
	}
	for _, input := range line.inputs {
		if !j.readsInside(input.dirs, input.words) {
			j.needsSandbox("it reads a file that may be outside the working tree")
		}
	}
	checks := checksOf(j.Checks)
	for _, c := range line.calls {
		if !c.guessed {
			j.call(c, checks)
		}
	}
}

// allowedWhole accepts a line that is, letter for letter, a check or an allow rule.
func (j *judge) allowedWhole(line script, dir string) bool {
	is := func(text string) bool { return line.whole != "" && strings.TrimSpace(text) == line.whole }
	if !j.tree.locate(dir, ".").inside {
		return false
	}
	if slices.ContainsFunc(j.Checks, is) {
		j.note(Allow, "a configured check")
		return true
	}
	return j.permit(func(r rule) bool { return r.isLine() && is(r.text) })
}

func (j *judge) call(c call, checks checks) {
	// This comes first, since it also holds the files read against Read rules.
	read, harmless := readOnly(c)
	j.restrictSearching(c)
	harmless = harmless && j.readsInside(c.dirs, read) && (c.program() != "git" || j.ownRepository(c.dirs))
	switch {
	case !j.readsInside(c.dirs, nil):
		j.needsSandbox("it runs outside the working tree")
	case harmless:
		j.note(Allow, "a read-only command")
	case j.permit(func(r rule) bool { return r.allows(c) }):
	case checks.include(c) || checks.vary(c) && j.readsInside(c.dirs, operands(c.words[1:], true)):
		j.note(Allow, "a configured check")
	default:
		j.restrictNamed(c)
		j.needsSandbox(fmt.Sprintf("no rule allows %.80s", c))
	}
}

// needsSandbox records something that leave for all sandboxed commands covers.
func (j *judge) needsSandbox(reason string) {
	if j.Sandboxed {
		j.note(Allow, "sandboxed commands are allowed for this task")
	} else {
		j.needsLeave(reason)
	}
}

// readsInside reports whether the folders, and the files as seen from each, are in the tree.
func (j *judge) readsInside(dirs []string, files []word) bool {
	inside := true
	for _, dir := range dirs {
		inside = inside && j.tree.locate(dir, ".").inside
		for _, file := range files {
			paths, ok := j.tree.expand(dir, file)
			inside = inside && ok
			for _, path := range paths {
				found := j.tree.locate(dir, path)
				if file.maybeText && !found.exists {
					continue
				}
				j.restrictFile(Read, found)
				inside = inside && found.inside
			}
		}
	}
	return inside
}

func (j *judge) ownRepository(dirs []string) bool {
	return !slices.ContainsFunc(dirs, j.tree.inBareRepository)
}
