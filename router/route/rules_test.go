package route_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"troika/router/config"
	"troika/router/route"
)

const rules = `
rules:
  - if: {has_keyword: [后台跑, 8小时, Goals], or_network: [cn]}
    then: {adapter: bot, model: long, max_turns: 400, budget_cny: 20}
  - if: {file_estimate: "> 100 files", has_keyword: [文档, read]}
    then: {adapter: reader}
  - if: {has_tag: [security, audit], or_touch_paths: ["auth*", "*.tf", "k8s/*rbac*", ".github/workflows/*"]}
    then: {adapter: careful, model: big, fallback: [reader, {adapter: cheap, model: pro}], timeout_sec: 60}
  - if: {touches_package_json_dep: ["@kit/*", cordis], has_keyword: [DSH, 插件]}
    then: {adapter: cheap, model: pro}
  - if: {complexity: low}
    then: {adapter: cheap, model: flash, max_turns: 40}
  - else: {then: {adapter: cheap, model: flash, max_turns: 80, budget_usd: 1}}
`

func ruled(t *testing.T, yaml, text string) route.Request {
	request := checked(withModel("careful", "big"), arm("reader"), arm("bot"), withModel("cheap", "flash"))
	require.NoError(t, config.DecodeYAML("config.yaml", []byte(yaml), request.Config))
	request.Text = text
	request.Files = func() []string {
		files := []string{"README.md", "server/auth/login.go", "server/main.go", "k8s/app-rbac.yaml", "k8s/app.yaml", ".github/workflows/ci.yml"}
		for i := range 150 {
			files = append(files, fmt.Sprintf("docs/page%d.md", i))
		}
		return files
	}
	return request
}

func TestFirstMatchingRuleWins(t *testing.T) {
	for text, rule := range map[string]int{
		"把这个任务放后台跑":                                       1,
		"大概要 8 小时，慢慢做":                                    1,
		"use ＧＯＡＬＳ for this":                              1,
		"通读所有文档，列出矛盾之处":                                   2,
		"对照这 300 个文件里的文档":                                 2,
		"Read every file under docs/ for gaps":            2,
		"Read the whole repository":                       2,
		"Read server/main.go and add a flag":              6,
		"Add a lock to the thread pool in the whole repo": 6,
		"Add a bucket to infra/main.tf.":                  3,
		"给server/auth/login.go加上限流":                       3,
		`Add a limit in server\auth\login.go:42`:          3,
		"Add a limit to `login.go`":                       3,
		"Add a limit to the auth module":                  3,
		"给auth模块加上限流":                                     3,
		"Add a role to app-rbac.yaml":                     3,
		"Add a probe to k8s/app.yaml":                     6,
		"Add caching to the GitHub Actions":               3,
		"Add a job in .github/workflows/":                 3,
		"Add a link to https://example.com/auth/guide":    6,
		"Show the author on each post":                    6,
		"Fix the typo in README.md":                       5,
		"改一下 README 里的错别字":                                5,
		"给我搭一个 Vue 博客":                                    6,
	} {
		decision := decide(nil, ruled(t, rules, text))
		require.Equal(t, rule, *decision.Rule, "%s: %s", text, decision.Reason)
		require.True(t, decision.Available, text)
		require.Equal(t, route.ByRule, decision.Layer, text)
	}
}

func TestOneFileIsNotItsWholeFolder(t *testing.T) {
	for _, name := range []string{
		"server/[id]/page.tsx", "server/[[...slug]].tsx", "server/(shop)/[id]/page.tsx", "server/$id.tsx", "server/écran.go", "server/화면.go",
	} {
		decision := decide(nil, ruled(t, rules, "Add a title to ("+name+")"))
		require.Equal(t, []string{name}, decision.Fingerprint.Paths)
		require.Equal(t, 6, *decision.Rule, "%s: %s", name, decision.Reason)
	}
	require.Equal(t, []string{"server/"}, fingerprint("Tidy server/(later).").Paths)
}

func TestPathRulesSeeFilesOfAnyKind(t *testing.T) {
	for text, matches := range map[string]bool{
		"Rotate server.key.": true, "在.env.local里加一个变量": true, "Audit Token.sol": true, "Pin the image in Dockerfile.prod": true,
		"Cache user.key() and authors.length": false, "Add a key to the server": false,
	} {
		request := ruled(t, `rules: [{if: {touch_paths: ["*.key", ".env*", contracts/, Dockerfile*, auth*]}, then: {adapter: bot}}]`, text)
		request.Files = func() []string { return []string{"contracts/Token.sol", "Dockerfile.prod"} }
		require.Equal(t, matches, decide(nil, request).Rule != nil, text)
	}
}

func TestALanguageGoesByItsUsualNames(t *testing.T) {
	for name, matches := range map[string]bool{"Go": true, "golang": true, "ts": true, "C++": true, "c": false, "js": false} {
		decision := decide(nil, ruled(t, `rules: [{if: {language: `+name+`}, then: {adapter: bot}}]`, "Join a.go, b.ts and c.cpp"))
		require.Equal(t, matches, decision.Rule != nil, name)
	}
}

func TestRulesMatchAccentsComposedOrNot(t *testing.T) {
	for _, ours := range []norm.Form{norm.NFC, norm.NFD} {
		for _, theirs := range []norm.Form{norm.NFC, norm.NFD} {
			for text, matches := range map[string]bool{"une clé": true, "Fix a.go": true, "the cafés": false, "un déjà": false} {
				request := ruled(t, ours.String(`rules: [{if: {or_has_keyword: [clé, caf, jà], or_touch_paths: [privé]}, then: {adapter: bot}}]`), theirs.String(text))
				request.Files = func() []string { return []string{theirs.String("privé/a.go")} }
				require.Equal(t, matches, decide(nil, request).Rule != nil, "%+q", request.Text)
			}
		}
	}
}

func TestConditionsOnTagsRegionAndDependencies(t *testing.T) {
	request := ruled(t, rules, "Add a DSH panel")
	require.Equal(t, 6, *decide(nil, request).Rule, "every plain key must hold")

	manifests := map[string]string{"web/package.json": "\ufeff" + `{"devDependencies": {"@kit/core": "1"}}`, "package.json": "{broken"}
	request.ReadFile = func(name string) []byte { return []byte(manifests[name]) }
	require.Equal(t, 6, *decide(nil, request).Rule)
	request.Text += " in web/src/panel.ts"
	decision := decide(nil, request)
	require.Equal(t, 4, *decision.Rule)
	require.Equal(t, route.Pair{Adapter: "cheap", Model: "pro"}, decision.Pair, "a rule may name a model that is not listed")

	request.Tags = []string{"Audit"}
	require.Equal(t, 3, *decide(nil, request).Rule)
	request.Config.Region = "cn"
	require.Equal(t, 1, *decide(nil, request).Rule, "an or_ key is enough")
}

func TestShortKeywordsAreWholeWords(t *testing.T) {
	for text, matches := range map[string]bool{"tidy the UI": true, "two UIs": true, "调整UI布局": true, "build it": false, "the uid": false, "authentication": true, "oauth": false} {
		decision := decide(nil, ruled(t, `rules: [{if: {has_keyword: [ui, auth]}, then: {adapter: bot}}]`, text))
		require.Equal(t, matches, decision.Rule != nil, text)
	}
}

func TestLimitsComeFromTheRuleThenFromElse(t *testing.T) {
	request := ruled(t, rules, "后台跑")
	request.Config.CNYPerUSD = 8
	require.Equal(t, route.Limits{MaxTurns: 400, BudgetUSD: 2.5}, decide(nil, request).Limits)

	decision := decide(nil, ruled(t, rules, "Add main.tf"))
	require.Equal(t, route.Limits{MaxTurns: 80, TimeoutSec: 60, BudgetUSD: 1}, decision.Limits)
	require.Equal(t, new(60.0), decision.Fingerprint.LatencyLimitSec)
	require.Equal(t, new(1.0), decision.Fingerprint.CostLimitUSD)
}

func TestMatchedRuleIsBinding(t *testing.T) {
	request := ruled(t, rules, "Add main.tf")
	request.AttemptsLeft = 9
	learner := teach(route.NewLearner(), 30, route.Trial{Pair: request.Arms[0].Pair, Verdict: route.Failed}, route.Fate{})
	require.Equal(t, []string{"careful", "reader", "cheap"}, work(learner, request, func(string) bool { return false }))

	request.Arms[0].Excluded = "not installed"
	decision := decide(nil, request)
	require.Equal(t, "reader", decision.Adapter)
	require.Contains(t, decision.Reason, "not installed")

	request.Config.Vendors = []string{"careful", "bot"}
	decision = decide(nil, request)
	require.False(t, decision.Available)
	require.Equal(t, route.Pair{Adapter: "careful", Model: "big"}, decision.Pair)
	require.Equal(t, 3, *decision.Rule)
	require.Contains(t, decision.Reason, "careful: not installed; reader: reader is not among the vendors")
}

func TestElseHidesNoLaterRule(t *testing.T) {
	decision := decide(nil, ruled(t, `rules: [{else: {then: {adapter: cheap}}}, {if: {kind: feature, language: go}, then: {adapter: bot}}]`, "Add a.go"))
	require.Equal(t, "bot", decision.Adapter)
}

func TestElseFavouriteLeadsUntilEvidenceOverturnsIt(t *testing.T) {
	request := checked(priced("cheap", 0.01), priced("dear", 5))
	request.Config.Rules = []config.Rule{{Else: &config.Otherwise{Then: config.Target{Adapter: "dear"}}}}
	learner := route.NewLearner()
	for range 10 {
		require.Equal(t, []string{"dear"}, work(learner, request, func(string) bool { return true }))
	}
	for range 6 {
		work(learner, request, func(adapter string) bool { return adapter == "cheap" })
	}
	decision := decide(learner, request)
	require.Equal(t, "cheap", decision.Adapter)
	require.Equal(t, route.ByHistory, decision.Layer)
	require.Contains(t, decision.Reason, "overturns the favourite")
}

func TestPinBeatsRulesButNotHardLimits(t *testing.T) {
	request := ruled(t, rules, "Add main.tf")
	request.Pin = route.Pair{Adapter: "bot", Model: "new"}
	decision := decide(nil, request)
	require.Equal(t, request.Pin, decision.Pair)
	require.Equal(t, route.ByUser, decision.Layer)
	require.Nil(t, decision.Rule)
	require.Equal(t, route.Limits{MaxTurns: 80, BudgetUSD: 1}, decision.Limits)
	require.Equal(t, []string{"bot"}, work(route.NewLearner(), request, func(string) bool { return false }))

	request.Config.Vendors = []string{}
	require.False(t, decide(nil, request).Available)
	request.Pin = pair("nobody")
	require.Contains(t, decide(nil, request).Reason, "nobody: no such adapter")
}

func TestModelAloneFindsItsAdapter(t *testing.T) {
	request := checked(withModel("a", "alpha-1"), withModel("b", "beta-1"))
	for model, adapter := range map[string]string{"beta-1": "b", "beta-2": "b", "gamma": ""} {
		request.Pin.Model = model
		decision := decide(nil, request)
		require.Equal(t, adapter, decision.Adapter, model)
		require.Equal(t, adapter != "", decision.Available, model)
	}
}

func TestFilesAreListedOnlyWhenNeededAndOnce(t *testing.T) {
	for yaml, want := range map[string]int{`rules: []`: 0, rules: 1} {
		request, calls := ruled(t, yaml, "Add a flag to server/main.go"), 0
		request.Files = func() []string { calls++; return nil }
		decide(nil, request)
		require.Equal(t, want, calls)
	}
}
