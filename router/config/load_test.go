package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"troika/credentials"
	"troika/credentials/environ"
	"troika/router/approval"
	"troika/router/cost"
)

func saved(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "配置 file.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func contentOf(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func mustLoad(t *testing.T, files Files) *Loaded {
	loaded, err := Load(files)
	require.NoError(t, err)
	return loaded
}

func TestNoFileGivesDefaults(t *testing.T) {
	loaded := mustLoad(t, Files{User: saved(t, "# later\n---\nchecks:\n"), Repo: filepath.Join(t.TempDir(), "none", "x.yaml")})
	require.Equal(t, defaults(), loaded.Config)
	require.Nil(t, loaded.RepoContent)
	require.True(t, loaded.Discovers())
}

func TestCopiedCommandLinesBecomeBuiltIns(t *testing.T) {
	user := saved(t, "adapters:\n  claude-native: {bin: /opt/claude, base_url: 'http://127.0.0.1:9'}\n")
	loaded := mustLoad(t, Files{User: user, Repo: "testdata/copied.yaml"})
	require.Len(t, loaded.Notices, 4)
	require.Contains(t, loaded.Notices[0], "copied.yaml:20")
	require.Equal(t, Adapter{}, loaded.Adapters["codex-native"])
	require.Equal(t, Adapter{}, loaded.Adapters["kimi-native"])
	require.Empty(t, loaded.Adapters["dsh-native"].Bin)
	claude := loaded.Adapters["claude-native"]
	require.Equal(t, []any{"", "/opt/claude", []string(nil), []string{"claude-sonnet-4-6"}}, []any{claude.Kind, claude.Bin, claude.Args, claude.Models})
	require.Equal(t, 20, loaded.Adapters["team-bot"].BodyTemplate["polling_every"])
	require.Equal(t, []Fallback{{"claude-native", "sonnet"}}, loaded.Rules[1].Then.Fallback)
	require.Equal(t, contentOf(t, "testdata/copied.yaml"), string(loaded.RepoContent))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := contentOf(t, "testdata/copied.yaml")
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	want := mustLoad(t, Files{Repo: "testdata/copied.yaml"}).Config
	for _, content := range []string{"\uFEFF" + clean, crlf, utf16, "---\n" + clean + "---\n"} {
		require.Equal(t, want, mustLoad(t, Files{Repo: saved(t, content)}).Config)
	}
}

func TestMerge(t *testing.T) {
	loaded := mustLoad(t, Files{
		User: saved(t, `
discover: no
credentials: {key: {from_env: A}}
adapters:
  a: {kind: acp, bin: a, meter: true, env: {X: 1, Y: 2}}
  b: {api_key: "{{CRED.key}}"}
rules: [{if: {has_tag: user}, then: {adapter: a}}]
vendors: [x, y]
prefer: cost
checks: [user check]
approvals: {deny: [git push *], allow: [make]}
sandbox: {read: [/a]}
budgets: {day: 5cny}
prices: {m: {input: 1, cached_input: 0.5, output: 2}}`),
		Repo: saved(t, `
credentials: {key: {from_file: b}}
adapters:
  a: {meter: false, env: {Y: 3}, models: [5.10]}
  b: {kind: cli-stdin, bin: b}
  c:
rules: [{if: {has_tag: repo}, then: {adapter: a}}]
vendors: [y, z]
prefer: quality
max_attempts: "1"
trailers: false
checks: [go vet ./..., {run: go test ./..., timeout: 90s}]
approvals: {deny: [rm *, git push *], ask: []}
budgets: {task: $1}
cny_per_usd: 7
prices: {m: {input: 3, output: 4}}`),
		Local: saved(t, "prefer: balanced\nsandbox: {read: /b}\napprovals: {deny: [], allow: npm test *}"),
	})
	require.False(t, loaded.Discovers())
	require.False(t, *loaded.Trailers)
	require.Equal(t, credentials.Source{FromFile: "b"}, loaded.Credentials["key"])
	require.Equal(t, map[string]Adapter{
		"a": {Kind: "acp", Bin: "a", Env: map[string]string{"X": "1", "Y": "3"}, Models: []string{"5.10"}},
		"b": {Kind: "cli-stdin", Bin: "b"},
		"c": {},
	}, loaded.Adapters)
	require.Equal(t, []string{"repo", "user"}, []string{loaded.Rules[0].If.HasTag[0], loaded.Rules[1].If.HasTag[0]})
	require.Equal(t, []string{"y"}, loaded.Vendors)
	require.Equal(t, "balanced", loaded.Prefer)
	require.Equal(t, 1, loaded.MaxAttempts)
	require.Equal(t, []time.Duration{10 * time.Minute, 90 * time.Second}, []time.Duration{loaded.Checks[0].Limit(), loaded.Checks[1].Limit()})
	require.Equal(t, approval.Rules{Deny: []string{"git push *", "rm *"}, Ask: []string{}, Allow: []string{"make", "npm test *"}}, loaded.Approvals)
	require.Equal(t, []string{"/a", "/b"}, loaded.Sandbox.Read)
	require.Equal(t, Budgets{Task: "$1", Day: "5cny", DiscoveredDay: "5usd"}, loaded.Budgets)
	require.Equal(t, cost.Table{Overrides: map[string]cost.Price{"m": {Input: 3, Output: 4}}, CNYPerUSD: 7}, loaded.PriceTable())
}

func TestVendorsNeverWiden(t *testing.T) {
	for _, lists := range [][3]string{{"[a]", "[b]", "[a, b]"}, {"[]", "[a]", ""}, {"", "[]", "[a]"}} {
		file := func(i int) string { return saved(t, "vendors: "+lists[i]) }
		require.Equal(t, []string{}, mustLoad(t, Files{User: file(0), Repo: file(1), Local: file(2)}).Vendors, lists)
	}
}

func TestVendorsMeetInAnyCase(t *testing.T) {
	require.Equal(t, []string{"Acme"}, mustLoad(t, Files{User: saved(t, "vendors: [Acme, b]"), Repo: saved(t, "vendors: acme")}).Vendors)
}

func TestAdaptersKeepTheOrderOfTheFiles(t *testing.T) {
	loaded := mustLoad(t, Files{
		User: saved(t, "adapters: {z: , b: }"),
		Repo: saved(t, "adapters: {y: , z: }\nrules: [{else: {then: {adapter: a}}}]"),
	})
	require.Equal(t, []string{"z", "b", "y", "a"}, loaded.WithRuledAdapters().AdapterNames())
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	loaded := mustLoad(t, Files{User: saved(t, "adapters:\n  a: &a {kind: acp, bin: x}\n  b: {bin: y, <<: *a}\n  c: *a")})
	require.Equal(t, Adapter{Kind: "acp", Bin: "y"}, loaded.Adapters["b"])
	require.Equal(t, loaded.Adapters["a"], loaded.Adapters["c"])
}

func TestErrorsNameFileLineAndFix(t *testing.T) {
	bomb := []string{"adapters:\n a:\n  body_template: {x: [&a [1,1,1,1,1,1,1,1,1,1]"}
	for name := 'a'; name < 'k'; name++ {
		bomb = append(bomb, "&"+string(name+1)+" ["+strings.Repeat("*"+string(name)+" ,", 10)+"]")
	}
	for _, tc := range []struct {
		text string
		line int
		want string
	}{
		{"version: 1\nadaptors: {}", 2, `unknown key "adaptors"; the nearest known one is "adapters"`},
		{"adapters:\n  a:\n    baseUrl: x", 3, `in adapters.a; the nearest known one is "base_url"`},
		{"checks:\n  - run: a\n    timout: 1m", 3, `"timeout"`},
		{"rules:\n  - if: {has_tag: a}\n    then: {adapter: a, timeout: 1}", 3, `"timeout_sec"`},
		{"rules:\n  - if: {has_tag: a}", 2, "rules[1]"},
		{"checks: [{run: a, timeout: 10}]", 1, "90s, 10m"},
		{"checks: [{timeout: 1m}]", 1, "no command"},
		{"checks:\n  - a\n  -\n", 3, "empty item"},
		{"checks:\n  - ! grep TODO x\n", 2, "in quotes"},
		{"setup:\n  - echo fixes #42 too", 2, `would end before "#42 too"`},
		{"budgets:\n  day: 5", 2, "5cny or 2usd"},
		{"prefer: cheap", 1, "balanced or cost or quality"},
		{"version: 2", 1, "use 1"},
		{"max_attempts: 0", 1, "1 or more"},
		{"concurrency: 1.5", 1, "whole number"},
		{"concurrency: 99999999999999999999", 1, "too large"},
		{"trailers: maybe", 1, "true or false"},
		{"proxy: 127.0.0.1:7890", 1, "http://"},
		{"prices: {m: {input: 1}}", 1, "has no output"},
		{"prefer: cost\nprefer: quality", 2, "already set on line 1"},
		{"approvals:\n  deny: git push *, rm *", 2, "must be a list"},
		{"approvals:\n  deny: ['Bash(git push:*)']", 2, "write the command alone"},
		{"credentials:\n  k: {from_env: A, from_file: b}", 2, "exactly one source"},
		{"credentials: {key: {from_env: A}}\nadapters:\n  a: {api_key: '{{CRED.kye}}'}", 3, `nearest known one is "key"`},
		{"adapters:\n  a:\n    api_key: {{CRED.key}}", 3, "in quotes"},
		{"adapters:\n  a: {args: ['{{WORK_TREE}}']}", 2, `"WORKTREE"`},
		{"adapters:\n  a: {args: ['{{MODEL|upper}}']}", 2, "truncate 60"},
		{"adapters:\n  a: {kind: acp}", 2, "add bin"},
		{"adapters:\n  a: {kind: acp, bin: npx, args: [openai-codex]}", 2, "use the built-in adapter codex-native"},
		{"\nsandbox: {write: [/]}", 2, "may not set sandbox"},
		{"discover: true", 1, "may not set discover"},
		{"channels: {}", 1, "may not set channels"},
		{"version: 1\nadapters:\n\ta: {}", 3, "not tabs"},
		{"version: 1\nadapters:\n  a:\n    bin: x\n   kind: acp\nprefer: cost", 5, "indentation"},
		{"version: 1\nvendors: [a, b\nprefer: cost\n", 2, "brackets"},
		{"version: 1\nsetup: [\"C:\\Users\\me\"]", 2, "single quotes"},
		{"copy:\n  - *.env", 2, "starts with *"},
		{"```yaml\nprefer: cost\n```", 1, "remove the ```"},
		{"version: 1\nprefer:\u00a0cost\nregion: cn", 2, "non-breaking"},
		{"# 注\nprefer:\u00a0cost\nregion: cn", 2, "non-breaking"},
		{"prefer：cost\nregion: cn", 1, "in place of"},
		{"approvals: {deny: [git\u00a0push]}", 1, "full-width space"},
		{"region: cn\x00", 0, "NUL"},
		{"prefer：cost", 1, "plain colon"},
		{"version: 1\n---\nprefer: cost", 2, "second document"},
		{"adapters: &a {x: {body_template: *a}}", 1, "repeats itself"},
		{strings.Join(bomb, ", ") + "]}", 3, "repeats itself"},
		{"region: \xd6\xd0\xb9\xfa", 0, "save it again as UTF-8"},
		{strings.Repeat("#", MaxFileSize+1), 0, "at most 1 MB"},
	} {
		t.Run(tc.want, func(t *testing.T) {
			path := saved(t, tc.text)
			_, err := Load(Files{Repo: path})
			var fault *Error
			require.ErrorAs(t, err, &fault)
			require.ErrorContains(t, err, tc.want)
			require.Equal(t, []any{path, tc.line}, []any{fault.File, fault.Line}, err.Error())
		})
	}
	_, err := Load(Files{User: t.TempDir()})
	require.ErrorContains(t, err, "not a regular file")
}

func TestCheckAdapters(t *testing.T) {
	check := func(text string) error {
		return mustLoad(t, Files{User: saved(t, text)}).CheckAdapters([]string{"one-native", "two-native"})
	}
	require.NoError(t, check("adapters: {mine: {kind: acp, bin: x}}\nrules: [{else: {then: {adapter: mine, fallback: two-native}}}]"))
	require.Regexp(t, `:2: .*nearest known one is "two-native"`, check("adapters:\n  two-nativ:"))
	require.Regexp(t, `:3: unknown adapter "one"`, check("rules:\n- else:\n    then: {adapter: one}"))
}

func TestExpand(t *testing.T) {
	c := &Config{Credentials: map[string]credentials.Source{"key": {FromEnv: "KEY"}, "unset": {FromEnv: "UNSET"}}}
	var seen []string
	expand := func(template string) (string, error) {
		vars := map[string]string{"TASK_TITLE": "修复登录页", "PROMPT_CONTENT": "print {{CRED.key}}"}
		return c.Expand(t.Context(), template, vars, environ.Env{"KEY=s3cret"}, func(secret string) { seen = append(seen, secret) })
	}
	text, err := expand("{{TASK_TITLE|truncate 2}} {{ PROMPT_CONTENT }} {{.Dir}}")
	require.NoError(t, err)
	require.Equal(t, "修复 print {{CRED.key}} {{.Dir}}", text)
	require.Empty(t, seen)

	text, err = expand("Bearer {{CRED.key}}")
	require.NoError(t, err)
	require.Equal(t, "Bearer s3cret", text)
	require.Equal(t, []string{"s3cret"}, seen)

	for template, want := range map[string]string{"{{CRED.unset}}": "UNSET", "{{CRED.none}}": "under credentials", "{{MODEL}}": "no value", "{{CRED.key|truncate 3}}": "filter"} {
		_, err = expand(template)
		require.ErrorContains(t, err, want)
	}
}

func TestDecodeYAMLReadsOtherFiles(t *testing.T) {
	var plan struct {
		Leaves []struct {
			ID    string   `json:"id" required:"true"`
			Needs []string `json:"needs"`
		} `json:"leaves"`
	}
	require.NoError(t, DecodeYAML("plan", []byte("leaves: [{id: 01, needs: no}]"), &plan))
	require.Equal(t, []any{"01", []string{"no"}}, []any{plan.Leaves[0].ID, plan.Leaves[0].Needs})
	require.EqualError(t, DecodeYAML("plan", []byte("leaves:\n- id: a\n- needs: a"), &plan), "plan:3: leaves[2] has no id; add it")
}

func FuzzLoad(f *testing.F) {
	f.Add(contentOf(f, "testdata/copied.yaml"))
	f.Add("adapters: {a: &a {bin: '{{MODEL|truncate 3}}'}, b: {<<: *a}}\napprovals: {deny: ['a *']}")
	f.Fuzz(func(t *testing.T, text string) {
		layer, err := decodeLayer("f", []byte(text))
		if err != nil {
			require.IsType(t, &Error{}, err)
			return
		}
		merged := defaults()
		layer.mergeInto(&merged)
		require.Positive(t, merged.MaxAttempts)
	})
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		_, err := Load(Files{Repo: "testdata/copied.yaml"})
		require.NoError(b, err)
	}
}
