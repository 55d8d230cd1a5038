//go:build unix

package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// seatbeltBase leaves the system's services alone, the Keychain among them, and
// closes the ways to have a program outside the sandbox act for one inside.
const seatbeltBase = `(version 1)
(allow default)
(deny appleevent-send)
(deny lsopen)
(deny signal)
(allow signal (target same-sandbox))
`

// seatbeltProfile renders the view for sandbox-exec, where the last rule that matches wins.
func (job *launch) seatbeltProfile(gatewayPort int) string {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	rule := func(allow bool, operation, filter, path string) {
		verdict := "deny"
		if allow {
			verdict = "allow"
		}
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
		fmt.Fprintf(&profile, "(%s %s "+filter+")\n", verdict, operation, quoted)
	}
	const beneath, socketBeneath = "(subpath %s)", "(remote unix-socket (subpath %s))"
	v, policy := job.view, job.policy
	home, _ := resolve(policy.Env.Home())
	for _, path := range v.paths() {
		level := v.rules[path]
		// Metadata stays readable, or no path through a hidden folder would resolve.
		rule(level != hidden, "file-read-data", beneath, path)
		rule(level == writable || level == private && slices.Contains(tempFolders, path) && v.canShare(path, home), "file-write*", beneath, path)
		rule(level == writable || level == connectable, "network-outbound", socketBeneath, path)
		// Build tools list each folder above their own.
		for folder := filepath.Dir(path); level < hidden && v.access(folder) == hidden; folder = filepath.Dir(folder) {
			rule(true, "file-read-data", "(literal %s)", folder)
		}
	}
	// The system's own tools use the user's temp and cache folders whatever TMPDIR says.
	if temp, _ := resolve(policy.Env.Get("TMPDIR")); within(temp, "/private/var/folders") && v.canShare(filepath.Dir(temp), home) {
		rule(true, "file-write*", beneath, filepath.Dir(temp))
	}
	rule(true, "file-write*", beneath, filepath.Join(home, "Library/Keychains"))
	profile.WriteString(`(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|ttys[0-9]+|fd/[0-9]+)$"))` + "\n")
	for _, path := range slices.Concat(v.protected, policy.absolute(policy.Protect)) {
		rule(false, "file-write*", beneath, path)
		for folder := filepath.Dir(path); v.access(folder) == writable && folder != "/"; folder = filepath.Dir(folder) {
			rule(false, "file-write-unlink", "(literal %s)", folder)
		}
	}
	if !policy.limitsNetwork() {
		rule(true, "network-outbound", socketBeneath, "/private/var/run/mDNSResponder")
		return profile.String()
	}
	rule(false, "network-outbound", "(remote ip %s)", "*:*")
	rule(false, "network-inbound", "(local ip %s)", "*:*")
	for _, port := range job.openPorts(gatewayPort) {
		rule(true, "network-outbound", "(remote ip %s)", fmt.Sprint("localhost:", port))
	}
	return profile.String()
}
