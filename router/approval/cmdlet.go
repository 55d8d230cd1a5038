package approval

import (
	"path/filepath"
	"slices"
	"strings"
)

// sameCommands groups the names that do one thing in PowerShell, so that a rule on one covers all.
var sameCommands = []string{
	"rm remove-item ri del erase rd rmdir",
	"cp copy-item cpi copy",
	"mv move-item mi move",
	"curl invoke-webrequest iwr wget invoke-restmethod irm",
	"kill stop-process spps",
	"cd set-location sl chdir",
	"cat get-content gc type",
	"ls get-childitem gci dir",
	"pwd get-location gl",
	"echo write-output write write-host",
	"sort sort-object",
	"select-string sls",
	"select-object select",
	"measure-object measure",
	"format-table ft format-list fl",
	"test-path", "out-string", "out-null",
}

// groupOf returns the first name of a command's group, or "".
func groupOf(name string) string {
	for _, group := range sameCommands {
		if listed(group, strings.ToLower(name)) {
			first, _, _ := strings.Cut(group, " ")
			return first
		}
	}
	return ""
}

// cmdlet returns the group of a call to one of PowerShell's own commands, or "".
// A full name, such as Get-Content, means nothing else in another shell.
func (c call) cmdlet() string {
	if name := c.words[0].text; c.powerShell || strings.Contains(name, "-") {
		return groupOf(name)
	}
	return ""
}

// asAlias spells a cmdlet as its Unix namesake would be: Remove-Item -Recurse as rm -r.
func (c call) asAlias() call {
	words := slices.Clone(c.words)
	words[0] = literal(groupOf(c.anyProgram()))
	for i, w := range words {
		const longestCluster = len("-rfv")
		if lower := strings.ToLower(w.text); w.isFlag() && w.fixed() && (len(lower) > longestCluster || lower != w.text) {
			words[i] = literal("-" + (strings.TrimLeft(lower, "-") + "-")[:1])
		} else if !w.isFlag() {
			words[i].text, words[i].mask = strings.ReplaceAll(w.text, `\`, "/"), strings.ReplaceAll(w.mask, `\`, "/")
		}
	}
	return c.with(words)
}

// cmdlet is one that only reads, as long as it is given no other parameters than these.
type cmdlet struct {
	parameters string
	// paths says that any value may name a file. Outside Windows, cat, ls and sort are the Unix programs, which take each for one.
	paths bool
	// filter says that it takes no path from a pipe, and opens that it shows what files hold.
	filter, opens bool
}

var cmdlets = map[string]cmdlet{
	"cat":            {parameters: "raw force encoding totalcount head first tail last path literalpath", paths: true, opens: true},
	"select-string":  {parameters: "simplematch casesensitive list allmatches notmatch quiet pattern context encoding path literalpath", paths: true, opens: true, filter: true},
	"ls":             {parameters: "recurse force name file directory depth path literalpath filter include exclude", paths: true},
	"test-path":      {parameters: "pathtype path literalpath", paths: true},
	"cd":             {},
	"pwd":            {},
	"echo":           {filter: true},
	"sort":           {parameters: "descending unique property", paths: true, opens: true, filter: true},
	"select-object":  {parameters: "unique first last skip property expandproperty", filter: true},
	"measure-object": {parameters: "line word character sum property", filter: true},
	"format-table":   {parameters: "autosize property", filter: true},
	"out-string":     {parameters: "width", filter: true},
	"out-null":       {filter: true},
}

// reads is readOnly for a cmdlet.
func (known cmdlet) reads(args []word) (files []word, ok bool) {
	// A pattern follows its parameter, or else comes first.
	pattern := -1
	if listed(known.parameters, "pattern") {
		pattern = 1 + slices.IndexFunc(args, func(w word) bool { return strings.EqualFold(w.text, "-pattern") })
	}
	for i, arg := range args {
		if arg.isFlag() && !listed(known.parameters+" erroraction", strings.ToLower(arg.text[1:])) {
			return nil, false
		}
		if !arg.isFlag() && known.paths && i != pattern {
			files = append(files, cmdletPath(arg))
		}
	}
	// PowerShell's patterns ignore case, so Read rules could miss a file that one matches.
	return files, !known.opens || allFixed(files)
}

// cmdletPath reads a word as a cmdlet does: a pattern even in quotes, and perhaps on a drive such as Env:.
func cmdletPath(w word) word {
	path := literal(strings.ReplaceAll(w.text, `\`, "/"))
	path.glob = strings.ContainsAny(path.text, "*?")
	path.unknown = w.unknown || strings.ContainsAny(path.text[len(filepath.VolumeName(path.text)):], ":[`")
	return path
}
