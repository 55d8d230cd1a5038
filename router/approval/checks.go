package approval

import (
	"slices"
	"strings"
)

// testRunners take arguments that choose which tests run, not what else is done.
var testRunners = []string{
	"go test", "go vet", "cargo test", "cargo check", "cargo clippy", "dotnet test", "node --test", "bun test",
	"npm test", "npm run test", "pnpm test", "pnpm run test", "yarn test", "npx vitest", "npx jest",
	"pytest", "python -m pytest", "python3 -m pytest", "python -m unittest", "python3 -m unittest",
	"uv run pytest", "poetry run pytest", ".venv/bin/python -m pytest",
}

// runnerEscapes are their flags that run another program, or write or delete elsewhere.
const runnerEscapes = "exec toolexec vettool ldflags o config script-shell node-options basetemp eval e import require"

// testRunner returns the runner that a call starts with, or "".
func testRunner(c call) string {
	for _, runner := range testRunners {
		stem := strings.Fields(runner)
		if len(c.settings) == 0 && len(c.words) >= len(stem) && slices.Equal(texts(c.spelled()[:len(stem)]), stem) {
			return runner
		}
	}
	return ""
}

// checks are the commands that the configured checks are made of.
type checks struct {
	calls   []call
	runners []string
}

func checksOf(lines []string) (all checks) {
	for _, line := range lines {
		for _, c := range parseScript(line, "", Bash).calls {
			if c.guessed {
				continue
			}
			// After a cd, the same words could do something else at the top of the tree.
			if slices.Equal(c.dirs, []string{""}) && c.program() != "cd" {
				all.calls = append(all.calls, c)
			}
			all.runners = append(all.runners, testRunner(c))
		}
	}
	return all
}

func (all checks) include(c call) bool {
	return slices.ContainsFunc(all.calls, func(check call) bool {
		return slices.EqualFunc(check.spelled(), c.spelled(), func(a, b word) bool { return a == b && !a.unknown })
	})
}

// vary reports whether a call is a check's test runner with other arguments.
func (all checks) vary(c call) bool {
	runner := testRunner(c)
	return runner != "" && slices.Contains(all.runners, runner) && !slices.ContainsFunc(c.words, func(w word) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(w.text, "-"), "=")
		return w.unknown || w.isFlag() && listed(runnerEscapes, name)
	})
}
