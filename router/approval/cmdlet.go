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
	// switches take no value, options take one that is no path, and paths take a path.
	switches, options, paths string
	// filter says that it takes no path from a pipe, and opens that it shows what files hold.
	filter, opens bool
}

var cmdlets = map[string]cmdlet{
	"cat":            {switches: "raw force", options: "encoding totalcount head first tail last", paths: "path literalpath", opens: true},
	"select-string":  {switches: "simplematch casesensitive list allmatches notmatch quiet", options: "pattern context encoding", paths: "path literalpath", opens: true, filter: true},
	"ls":             {switches: "recurse force name file directory", options: "depth", paths: "path literalpath filter include exclude"},
	"test-path":      {options: "pathtype", paths: "path literalpath"},
	"cd":             {},
	"pwd":            {},
	"echo":           {filter: true},
	"sort":           {switches: "descending unique", options: "property", filter: true},
	"select-object":  {switches: "unique", options: "first last skip property expandproperty", filter: true},
	"measure-object": {switches: "line word character sum", options: "property", filter: true},
	"format-table":   {switches: "autosize", options: "property", filter: true},
	"out-string":     {options: "width", filter: true},
	"out-null":       {filter: true},
}

// reads is readOnly for a cmdlet.
func (known cmdlet) reads(args []word) (files []word, ok bool) {
	isPattern := func(w word) bool { return strings.EqualFold(w.text, "-pattern") }
	if listed(known.options, "pattern") && len(args) > 0 && !args[0].isFlag() && !slices.ContainsFunc(args, isPattern) {
		args = args[1:]
	}
	for i := 0; i < len(args); i++ {
		switch name := strings.ToLower(strings.TrimPrefix(args[i].text, "-")); {
		case !args[i].isFlag():
			if known.paths != "" {
				files = append(files, cmdletPath(args[i]))
			}
		case listed(known.options+" erroraction", name) && i+1 < len(args) && !args[i+1].isFlag():
			i++
		case !listed(known.switches+" "+known.paths, name):
			return nil, false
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
