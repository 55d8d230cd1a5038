package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// sessionPrefixes name the folders of /tmp where agents, displays and terminals listen.
var sessionPrefixes = []string{"ssh-", "tmux-", "dbus-", "gpg-", "keyring-", "runtime-", "vscode-", "screens", "uscreens", "zellij-", "nvim", "emacs", ".X11", ".ICE", "com.apple.launchd."}

// keepReachable brings back, read-only, what the command needs from folders
// that are private or hidden: its program, PATH, and the files that it names.
func (v *view) keepReachable(job *launch) {
	named := []string{job.policy.Checkout}
	for _, text := range slices.Concat(job.argv, job.env) {
		named = append(named, tempPathsIn(text)...)
	}
	slices.Sort(named)
	for _, path := range slices.Compact(named) {
		v.keepTempEntry(path)
	}
	self, _ := os.Executable()
	for _, path := range slices.Concat([]string{job.argv[0], self}, systemPaths, filepath.SplitList(job.env.Get("PATH"))) {
		v.keep(path)
	}
	if real, _ := resolve(job.argv[0]); real != job.argv[0] {
		v.keepTempEntry(real)
	}
}

// keep makes exactly this path readable, unless it is itself named as hidden.
func (v *view) keep(path string) {
	real, ok := v.follow(path)
	if _, ruled := v.rules[real]; ok && !ruled && !v.visible(real) {
		v.rules[real] = readable
	}
}

// keepTempEntry keeps the whole top-level entry of /tmp that holds path, since a
// program reads the files beside it. Nothing hidden comes back this way.
func (v *view) keepTempEntry(path string) {
	real, ok := v.follow(path)
	if !ok {
		return
	}
	for _, folder := range tempFolders {
		rest, inside := strings.CutPrefix(real, folder+"/")
		if !inside {
			continue
		}
		name, _, _ := strings.Cut(rest, "/")
		entry := filepath.Join(folder, name)
		info, err := os.Lstat(entry)
		if err == nil && (info.IsDir() || info.Mode().IsRegular()) && v.access(entry) == private && !hasAnyPrefix(name, sessionPrefixes) {
			v.rules[entry] = readable
		}
	}
}

// follow resolves a path that the command merely mentions. A link that a confined
// program could have planted is not followed, or it would choose its own grants.
func (v *view) follow(path string) (string, bool) {
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		return "", false
	}
	real, links := resolve(path)
	for link := range links {
		if v.access(link) == writable {
			return "", false
		}
	}
	maps.Copy(v.links, links)
	return real, true
}

// tempPathsIn finds the paths under /tmp in an argument or a NAME=value entry.
func tempPathsIn(text string) []string {
	const longest = 4096
	if !strings.Contains(text, "/tmp/") {
		return nil
	}
	var paths []string
	_, value, _ := strings.Cut(text, "=")
	for _, whole := range []string{text, value} {
		if filepath.IsAbs(whole) && len(whole) < longest {
			paths = append(paths, whole)
		}
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`=:;,|&<>(){}", r) })
	for _, word := range words {
		for _, folder := range tempFolders {
			// A bare /tmp/name in a script is more likely its output than its input.
			rest, inside := strings.CutPrefix(word, folder+"/")
			if name, _, deeper := strings.Cut(rest, "/"); inside && deeper {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	return paths
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
