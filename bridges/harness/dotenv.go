package harness

import (
	"regexp"
	"sync"

	"troika/credentials/environ"
)

var dotEnvLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\n]*[^#\s]))?`)
})

// DotEnv reads the first of the .env files that sets anything. Like Node's
// readers, it expands no variable and passes over a line that it does not understand.
func DotEnv(paths ...string) (env environ.Env) {
	for _, path := range paths {
		for _, match := range dotEnvLine().FindAllStringSubmatch(readText(path), -1) {
			env = append(env, match[1]+"="+match[2]+match[3]+match[4])
		}
		if len(env) > 0 {
			break
		}
	}
	return env
}
