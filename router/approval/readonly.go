package approval

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// reader is a program that only reads, unless it is given one of these flags. They
// write a file, run a program, follow links out of the tree, or never end.
type reader struct {
	// short holds letters, and long space-separated names.
	short, long string
	// text says that an operand may be a pattern or a revision, not a file.
	text bool
}

var readers = map[string]reader{
	"cat": {}, "head": {}, "nl": {}, "tac": {}, "cut": {}, "paste": {}, "comm": {}, "cmp": {}, "od": {},
	"stat": {}, "realpath": {}, "readlink": {}, "column": {}, "fold": {}, "uniq": {},
	"sha256sum": {short: "c", long: "check"},
	"ls":        {short: "L", long: "dereference"},
	"tail":      {short: "fF", long: "follow"},
	"wc":        {long: "files0-from"},
	"du":        {short: "LX", long: "dereference files0-from"},
	"diff":      {short: "rlX", long: "recursive paginate"},
	"file":      {short: "CfmMzZ", long: "compile files-from uncompress"},
	"sort":      {short: "oT", long: "output compress-program files0-from temporary-directory"},
	"tree":      {short: "olR", long: "fromfile"},
	"grep":      {short: "RSf", long: "dereference-recursive", text: true},
	"rg":        {short: "Lzf", long: "follow pre hostname-bin search-zip", text: true},
}

var gitReader = reader{short: "O", long: "output ext-diff textconv filters open-files-in-pager show-signature help", text: true}

const (
	// printers touch no file, whatever their arguments.
	printers   = "echo true false : pwd which uname whoami basename dirname seq sleep tr"
	gitReaders = "status diff log show blame grep ls-files ls-tree rev-parse rev-list describe shortlog cat-file merge-base show-ref"
	toolchains = "git node npm python python3 cargo rustc make gcc java ruby"
)

// readOnly reports whether a call changes nothing, and lists the files that it reads.
func readOnly(c call) (files []word, ok bool) {
	name, args := c.program(), c.words[1:]
	if len(c.settings) > 0 || slices.ContainsFunc(args, func(w word) bool { return w.unknown }) {
		return nil, false
	}
	line := strings.Join(texts(args), " ")
	switch group := c.cmdlet(); {
	case group != "" && group != "cd":
		known, reads := cmdlets[group]
		files, ok = known.reads(args)
		return files, ok && reads
	case listed(printers, name):
		return slices.DeleteFunc(slices.Clone(args), word.fixed), true // a glob lists files
	case listed(toolchains, name) && line == "--version", name == "go" && line == "version", name == "date" && line == "":
		return nil, true
	case name == "printf":
		return nil, allFixed(args) && len(args) > 0 && !args[0].isFlag() && !strings.Contains(args[0].text, "%n")
	case name == "cd":
		return args, len(args) == 1 && args[0].fixed() && !strings.HasPrefix(line, "-") && c.words[0].text == name
	case name == "test" || name == "[":
		return args, len(args) >= 2 && len(args) <= 3 && listed("-e -f -d -s -x", args[0].text) && allFixed(args)
	case name == "find":
		return args, !slices.ContainsFunc(args, findActs)
	case name == "sed":
		ok := len(args) >= 2 && args[0].text == "-n" && args[1].fixed() && linesOnly().MatchString(args[1].text)
		return args[min(2, len(args)):], ok && !slices.ContainsFunc(args[2:], word.isFlag)
	case name == "git":
		return gitReadOnly(args)
	case name == "uniq" && (!allFixed(args) || len(operands(args, false)) > 1 || slices.Contains(texts(args), "--")):
		return nil, false // its second file is written
	}
	known, ok := readers[name]
	return operands(args, known.text), ok && known.accepts(args)
}

// linesOnly matches a sed script that prints lines by number, such as 10,25p.
var linesOnly = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((\d+|\$)(,(\+?\d+|\$))?p;? *)+$`)
})

func findActs(w word) bool {
	clusterFollows := w.isFlag() && strings.Contains(w.text, "L")
	return runsFound(w) || clusterFollows || listed("-delete -fprint -fprint0 -fprintf -fls -follow -files0-from", w.text)
}

func gitReadOnly(args []word) (files []word, ok bool) {
	if len(args) == 0 || !args[0].fixed() {
		return nil, false
	}
	subcommand, rest := args[0].text, args[1:]
	switch {
	case listed(gitReaders, subcommand):
		files = operands(rest, true)
		for _, arg := range rest {
			// As in HEAD:docs/a.md.
			if _, path, _ := strings.Cut(arg.text, ":"); path != "" && !arg.isFlag() && listed("show cat-file", subcommand) {
				files = append(files, literal(path))
			}
		}
		return files, gitReader.accepts(rest) && (subcommand != "grep" || reader{short: "f"}.accepts(rest))
	case listed("branch tag remote", subcommand):
		return nil, !slices.ContainsFunc(rest, func(w word) bool {
			return !listed("-v -vv -r --all --list --show-current", w.text) && (w.text != "-a" || subcommand != "branch")
		})
	}
	return nil, subcommand == "stash" && len(rest) == 1 && rest[0].text == "list"
}

func (r reader) accepts(args []word) bool {
	return !slices.ContainsFunc(args, func(arg word) bool {
		long, isLong := strings.CutPrefix(arg.text, "--")
		long, _, _ = strings.Cut(long, "=")
		switch {
		case !arg.isFlag():
			return false
		case isLong:
			// A long flag may be shortened to any start of its name.
			wild := arg.glob && strings.ContainsAny(long, "*?")
			return wild || long != "" && strings.Contains(" "+r.long, " "+long)
		}
		return arg.glob || strings.ContainsAny(arg.text, r.short) || strings.Contains(arg.text, "..") || len(arg.text) > 3 && strings.Contains(arg.text, "/")
	})
}

// operands lists the arguments that may name files, the values of --flag=value included.
func operands(args []word, maybeText bool) []word {
	var files []word
	flagsOver := false
	for _, arg := range args {
		if arg.isFlag() && !flagsOver {
			flagsOver = arg.text == "--"
			name, value, _ := strings.Cut(arg.text, "=")
			if arg = literal(value); value == "" || listed("--exclude --exclude-dir", name) {
				continue
			}
			arg.maybeText = true
		} else {
			// Only the first operand can be a pattern.
			arg.maybeText, maybeText = maybeText, false
		}
		files = append(files, arg)
	}
	return files
}
