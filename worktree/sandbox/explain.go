package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"troika/worktree/ondisk"
)

var (
	readOnlySigns = []string{"read-only file system", "erofs", "只读文件系统"}
	refusedSigns  = []string{"permission denied", "operation not permitted", "eacces", "eperm", "权限不够", "不允许的操作"}
	absentSigns   = []string{"no such file", "enoent", "cannot connect", "connection refused", "econnrefused", "没有那个文件"}

	// A path is quoted, and may then hold spaces, or stands alone.
	pathPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("['\"‘“`](/[^'\"’”`]+)['\"’”`]|(?:^|[\\s=(]|unix://)(/[^:'\"’”`,()]+)")
	})
)

// Explain returns one sentence that names the path and the grant when output
// shows a denial by the sandbox, and otherwise "".
func Explain(policy Policy, output string) string { return Available().explain(policy, output) }

func (k Kind) explain(policy Policy, output string) string {
	// What made a command fail is near the end of what it said.
	const searched = 256 << 10
	if !k.Confines() {
		return ""
	}
	policyView := sync.OnceValue(func() *view {
		v := newView(policy)
		v.keepReachable(&launch{policy: policy, argv: []string{""}, env: policy.passedVariables()})
		return v
	})
	for line := range strings.Lines(output[max(0, len(output)-searched):]) {
		lower := strings.ToLower(line)
		shows := func(signs []string) bool {
			return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(lower, sign) })
		}
		// Bubblewrap refuses a write with its own error; the others use the common one.
		writeDenied := shows(readOnlySigns) || k.mechanism != bubblewrap && shows(refusedSigns)
		if !writeDenied && !shows(refusedSigns) && !shows(absentSigns) {
			continue
		}
		// A line starts with the program that speaks, and names the file later.
		for _, path := range slices.Backward(pathsInMessage(line)) {
			if sentence := policyView().denial(policy, path, writeDenied); sentence != "" {
				return sentence
			}
		}
	}
	return ""
}

func pathsInMessage(line string) []string {
	var paths []string
	for _, match := range pathPattern().FindAllStringSubmatch(line, -1) {
		path := match[1]
		if path == "" {
			path = unquotedPath(strings.TrimSpace(match[2]))
		}
		paths = append(paths, filepath.Clean(path))
	}
	return paths
}

// unquotedPath takes words for as long as they continue a path that exists.
func unquotedPath(text string) string {
	for end := len(text); ; {
		cut := strings.LastIndexByte(text[:end], ' ')
		if candidate := text[:end]; cut < 0 || ondisk.Resolves(candidate) || strings.Contains(filepath.Dir(candidate), " ") && ondisk.Resolves(filepath.Dir(candidate)) {
			return strings.TrimRight(candidate, ".")
		}
		end = cut
	}
}

func (v *view) denial(policy Policy, path string, writeDenied bool) string {
	real, _ := resolve(path)
	info, err := os.Stat(real)
	checkout, _ := resolve(policy.Checkout)
	foreign := slices.ContainsFunc(policy.absolute(policy.Hide), func(folder string) bool { return within(path, folder) })
	switch {
	case v.access(real) == writable && !slices.ContainsFunc(v.protected, func(folder string) bool { return within(real, folder) }):
		return ""
	case err == nil && !v.visible(real) && foreign:
		return fmt.Sprintf("The sandbox hides %s, which is Troika's own or another harness's.", path)
	case err == nil && info.Mode()&os.ModeSocket != 0:
		if v.access(real) == connectable {
			return ""
		}
		return grantSentence("hides the socket", path, "sockets", path)
	case err == nil && !v.visible(real):
		return grantSentence("hides", path, "read", path)
	case !writeDenied || err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 || within(real, "/proc") || within(real, "/dev"):
		return ""
	case v.access(real) == writable:
		return fmt.Sprintf("The sandbox keeps %s read-only, since a change to a harness's settings would outlive the task; edit it yourself.", path)
	case policy.Checkout != "" && v.decider(real) == checkout && !within(policy.Env.Home(), policy.Checkout):
		return fmt.Sprintf("The sandbox refused a write to %s in your checkout; a task changes its own tree, and landing brings the change over.", path)
	case within(path, policy.Tree):
		return ""
	case foreign:
		return fmt.Sprintf("The sandbox refused a write to %s, which is Troika's own or another harness's.", path)
	}
	folder := filepath.Dir(path)
	if err == nil && info.IsDir() || within(policy.Env.Home(), folder) || v.rules[folder] == private {
		folder = path
	}
	return grantSentence("refused a write to", path, "write", folder)
}

func grantSentence(verb, path, grant, granted string) string {
	return fmt.Sprintf("The sandbox %s %s; to allow it, add `sandbox: {%s: [%q]}` to your config.yaml.", verb, path, grant, granted)
}
