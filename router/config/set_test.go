package config

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"troika/router/cost"
)

func TestSetKeepsCommentsAndOrder(t *testing.T) {
	path := saved(t, `# 我的配置
prefer: cost # for now

# gone soon
theme: dark

approvals: # careful
  allow:
    - make # fast

  deny: ["git push *"]
budgets: # later
`)
	require.NoError(t, Set(path, map[string]any{
		"prefer": "quality", "theme": nil, "absent.key": nil, "budgets.day": "5cny",
		"approvals.allow": []string{"make", "* --help"}, `prices.glm-5\.3`: cost.Price{Input: 1, Output: 2},
	}))
	require.Equal(t, `# 我的配置
prefer: quality # for now

# gone soon

approvals: # careful
  allow:
    - make # fast
    - '* --help'

  deny: ["git push *"]
budgets: # later
  day: 5cny
prices:
  glm-5.3:
    input: 1
    output: 2
`, contentOf(t, path))
}

func TestSetLeavesTheRestAsItWas(t *testing.T) {
	path := saved(t, strings.ReplaceAll(contentOf(t, "testdata/copied.yaml"), "\n", "\r\n"))
	want, err := Read(path)
	require.NoError(t, err)
	want.Setup = []string{"true", "null", "a: b", "two\nlines", "! x", "1"}
	require.NoError(t, Set(path, map[string]any{"setup": want.Setup}))
	got, err := Read(path)
	require.NoError(t, err)
	require.Equal(t, want, got)
	for _, comment := range []string{"团队共用的路由配置\r\n", "四条不能用的命令行", "包名不对", "秒", "小改动"} {
		require.Contains(t, contentOf(t, path), "# "+comment)
	}
}

func TestSetCreatesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "config.yaml")
	require.NoError(t, Set(path, map[string]any{"checks": []Check{{Run: "make test"}}, "vendors": []string{}}))
	got, err := Read(path)
	require.NoError(t, err)
	require.Equal(t, &Config{Checks: []Check{{Run: "make test"}}, Vendors: []string{}}, got)

	path = saved(t, "# only a note")
	require.NoError(t, Set(path, map[string]any{"region": "cn"}))
	require.Equal(t, "# only a note\nregion: cn\n", contentOf(t, path))
}

func TestSetRefusesAndChangesNothing(t *testing.T) {
	const text = "prefer:   cost\n"
	path := saved(t, text)
	for key, want := range map[string]string{"prefer": "balanced", "prefr": "nearest", "prefer.x": "by hand"} {
		require.ErrorContains(t, Set(path, map[string]any{key: "bad"}), want)
		require.Equal(t, text, contentOf(t, path))
	}
}

func FuzzSet(f *testing.F) {
	f.Add("# top\nprefer: cost # a\n\nsetup:\n  - |\n    a\n\n    b\n\napprovals: {deny: [x]}\n", "make *")
	f.Fuzz(func(t *testing.T, text, value string) {
		before, err := decodeLayer("f", []byte(text))
		if err != nil || !utf8.ValidString(value) {
			return
		}
		saved, err := rewrite("f", []byte(text), map[string]any{"region": value})
		if err != nil {
			return
		}
		// Set refuses what does not read back. What does must differ in the one key alone.
		if after, err := decodeLayer("f", saved); err == nil {
			before.config.Region = value
			require.Equal(t, before.config, after.config, "%s", saved)
		}
	})
}

func TestSetTakesNothingAwayThatIsStillNeeded(t *testing.T) {
	const text = `credentials: {key: {from_env: KEY}}
adapters: {mine: {kind: acp, bin: mine, api_key: "{{CRED.key}}", env: {B: "{{CRED.elsewhere}}"}}}
rules: [{else: {then: {adapter: mine}}}]
`
	path := saved(t, text)
	for key, want := range map[string]string{
		"credentials.key":   "key is still used by adapters.mine.api_key; change that first",
		"adapters.mine":     "mine is still used by rule 1; change that first",
		"adapters.mine.bin": `adapter "mine" names no program; add bin`,
	} {
		require.EqualError(t, Set(path, map[string]any{key: nil}), want)
		require.Equal(t, text, contentOf(t, path))
	}
	require.NoError(t, Set(path, map[string]any{"credentials.key": nil, "adapters.mine.api_key": nil}))
}

func TestSetNamesALineOnlyForAFaultThatIsInTheFile(t *testing.T) {
	require.Regexp(t, "^max_attempts: ", Set(saved(t, "prefer: cost\n"), map[string]any{"max_attempts": 0}))
	path := saved(t, "prefer: bad\n")
	require.ErrorContains(t, Set(path, map[string]any{"max_attempts": 1}), path+":1: ")
	require.NoError(t, Set(path, map[string]any{"prefer": "cost"}))
}

func TestSetKeepsTheCommentsAboveALastKey(t *testing.T) {
	for before, after := range map[string]string{
		"prefer: cost\n\n# rules: parked\nproxy: http://a\n\n# end\n":          "prefer: cost\n\n# rules: parked\n\n# end\n",
		"# mine\nproxy: http://a\n":                                            "# mine\n{}\n",
		"budgets:\n  task: 1usd\n  # month: 9usd\n  day: 2usd\nprefer: cost\n": "budgets:\n  task: 1usd\n  # month: 9usd\nprefer: cost\n",
		"budgets:\n  # month: 9usd\n  day: 2usd\nprefer: cost\n":               "# month: 9usd\nbudgets: {}\nprefer: cost\n",
	} {
		path := saved(t, before)
		require.NoError(t, Set(path, map[string]any{"proxy": nil, "budgets.day": nil}))
		require.Equal(t, after, contentOf(t, path))
	}
}
