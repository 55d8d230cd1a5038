package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type access int

const (
	readable access = iota
	writable
	// connectable is a granted socket, or a folder of them.
	connectable
	hidden
	// private is a folder that all programs share, of which the sandbox gets its own.
	private
)

// view is the file system as a confined program has it. Each mechanism renders
// the same view. Paths are real ones, and the deepest rule above a path decides.
type view struct {
	rules map[string]access
	// links are the symbolic links on the way to a granted path, with their targets.
	links map[string]string
	// protected are the paths that stay read-only inside a writable folder.
	protected []string
	// copies maps a hidden settings file to a copy without its secrets.
	copies map[string]string
}

func newView(policy Policy) *view {
	v := &view{rules: map[string]access{"/": readable}, links: map[string]string{}, copies: map[string]string{}}
	for _, path := range privateFolders {
		v.restrict(path, private)
	}
	for _, path := range slices.Concat(secretPaths(policy.Env), policy.absolute(policy.Hide)) {
		v.restrict(path, hidden)
	}
	if !policy.limitsNetwork() {
		v.grant(policy, connectable, nameServices...)
	}
	v.grant(policy, readable, linkedSkills)
	v.grant(policy, readable, policy.Read...)
	v.grant(policy, connectable, policy.Sockets...)
	v.grant(policy, writable, policy.Write...)
	v.grant(policy, writable, policy.Temp, policy.Caches, policy.Tree)
	if policy.ReadOnlyTree {
		v.grant(policy, readable, policy.Tree)
	}
	v.grant(policy, readable, policy.Checkout)
	for _, path := range policy.absolute(policy.Protect) {
		if real, _ := resolve(path); v.access(real) == writable {
			v.protected = append(v.protected, real)
		}
	}
	return v
}

// restrict skips what does not exist, so that a start costs what the user really has.
func (v *view) restrict(path string, level access) {
	if _, err := os.Stat(path); err != nil {
		return
	}
	if real, _ := resolve(path); real != "/" && !within(real, "/dev") {
		v.rules[real] = level
	}
}

func (v *view) grant(policy Policy, level access, paths ...string) {
	for _, path := range policy.absolute(paths) {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		real, links := resolve(path)
		v.rules[real] = level
		maps.Copy(v.links, links)
	}
}

// decider returns the path whose rule applies to path.
func (v *view) decider(path string) string {
	for {
		if _, ok := v.rules[path]; ok || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}

func (v *view) access(path string) access { return v.rules[v.decider(path)] }

func (v *view) visible(path string) bool { return v.access(path) < hidden }

// paths lists the rules that change something, each folder before its content.
func (v *view) paths() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.rules)), func(path string) bool {
		level, outer := v.rules[path], v.access(filepath.Dir(path))
		return path != "/" && level == outer && level != writable
	})
}

// canShare reports whether a temp folder, which cannot be made private, holds
// nothing that must be guarded. Programs that ignore TMPDIR then still work.
func (v *view) canShare(folder, home string) bool {
	for path, level := range v.rules {
		if path != folder && within(path, folder) && level != writable && level != connectable && !isSocket(path) {
			return false
		}
	}
	return !within(home, folder)
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeSocket != 0
}

// resolve follows symbolic links as far as the path exists, and returns those it met.
func resolve(path string) (real string, links map[string]string) {
	const maxHops = 40
	links = map[string]string{}
	real = "/"
	rest := strings.Split(path, "/")
	for hops := 0; len(rest) > 0; {
		next := filepath.Join(real, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || hops == maxHops {
			real = next
			continue
		}
		hops++
		links[next] = target
		if filepath.IsAbs(target) {
			real = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return real, links
}

// within reports whether path is folder or lies inside it.
func within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
