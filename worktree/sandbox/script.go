package sandbox

import (
	"strings"

	"troika/credentials/environ"
)

// StopAtFailure readies a script of several lines for Shell, which would go by its last line alone.
func StopAtFailure(env environ.Env, script string) string {
	if !strings.Contains(strings.TrimSpace(script), "\n") || Shell(env, script).Args[0] != "-c" {
		return script
	}
	return "set -e; " + script
}
