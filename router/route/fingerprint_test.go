package route_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"troika/router/route"
)

func fingerprint(text string, tags ...string) route.Fingerprint {
	return decide(nil, route.Request{Text: text, Tags: tags}).Fingerprint
}

// The labels are model-labelled.
func TestChineseAndEnglishReadAlike(t *testing.T) {
	for _, c := range []struct{ english, chinese, want string }{
		{"Fix the typo in the footer", "修正页脚的错别字", "fix low low"},
		{"The login page crashes on submit", "登录页提交时崩溃", "fix low low"},
		{"Fix the deadlock in the scheduler", "修复调度器里的死锁", "fix medium medium"},
		{"Make the failing test pass", "修复失败的测试", "fix low low"},
		{"Add a dark mode to the settings page", "给设置页增加深色模式", "feature medium medium"},
		{"Add unit tests for the parser", "给解析器补充单元测试", "test medium medium"},
		{"Rename foo to bar", "把 foo 重命名为 bar", "refactor low low"},
		{"Refactor the cache, and ask me first", "重构缓存，动手前先问我", "refactor medium low"},
		{"Migrate the whole project to Postgres", "把整个项目迁移到 Postgres", "refactor high high"},
		{"Build a blog from scratch", "从零搭一个博客", "feature high high"},
		{"Update the README", "更新文档", "docs low low"},
		{"Review the payment code", "审查支付代码", "review medium medium"},
		{"How does the cache work?", "缓存是怎么工作的？", "question low low"},
		{"Bump lodash", "升级 lodash 的版本号", "chore low low"},
		{"Implement exports, and keep going overnight", "实现导出功能，放后台跑", "feature medium high"},
		{"Could you please review the payment code?", "能不能帮我审计支付代码？", "review medium medium"},
		{"Add an audit log to the admin site", "给后台加一个审计日志", "feature medium medium"},
		{"Make the code expire after 2 hours", "验证码有效期改成 2 小时", "feature medium medium"},
		{"Show a message when the upload fails", "上传失败的时候加一个提示", "feature medium medium"},
		{"npm run build: TypeError in list.ts", "npm run build 跑不起来了", "fix low low"},
		{"Users randomly get logged out", "用户偶尔会掉线", "fix medium medium"},
		{"Is the architecture layered?", "登录鉴权是怎么实现的？", "question low low"},
		{"Get rid of the duplicated checks", "把重复的校验抽成函数", "refactor medium medium"},
		{"hello", "你好", "other medium medium"},
	} {
		for _, text := range []string{c.english, c.chinese} {
			f := fingerprint(text)
			require.Equal(t, c.want, f.Kind+" "+f.Complexity+" "+f.Autonomy, text)
		}
	}
}

func TestTagsNameTheKindAndLanguage(t *testing.T) {
	f := fingerprint("The parser crashes", "write-test", "python")
	require.Equal(t, "test", f.Kind)
	require.Equal(t, []string{"python"}, f.Languages)
}

func TestPathsAndLanguages(t *testing.T) {
	f := fingerprint("修改src/app.ts和 ./文档/说明.md，参考`lib/a.go:12`、Makefile 与 **b.py**, e.g. v1.2 and/or https://example.com/x.js.")
	require.Equal(t, []string{"src/app.ts", "文档/说明.md", "lib/a.go", "Makefile", "b.py"}, f.Paths)
	require.Equal(t, []string{"go", "python", "typescript"}, f.Languages)
	require.Equal(t, 5, f.FileEstimate)
	require.Equal(t, "text", f.Modality)
	require.Nil(t, f.CostLimitUSD)
}

func TestChineseRunsOnIntoNoDotFile(t *testing.T) {
	f := fingerprint("修改.github/workflows/ci.yml和.env，参考./a.go与.eslintrc.json，见 说明.md.")
	require.Equal(t, []string{".github/workflows/ci.yml", ".env", "a.go", ".eslintrc.json", "说明.md"}, f.Paths)
}

func TestProseIsNoPath(t *testing.T) {
	f := fingerprint("用 Google 登录，重点是退款/取消. In Next.js, res.json({}) breaks CI/CD at main.c(12) and in SECRETS/")
	require.Equal(t, []string{"main.c", "SECRETS/"}, f.Paths)
	require.Equal(t, []string{"javascript", "c"}, f.Languages)
}

func TestAccentsReadAlikeComposedOrNot(t *testing.T) {
	for text, want := range map[string][2][]string{
		"Fix src/résumé.py":           {{"src/résumé.py"}, {"python"}},
		"Fix src/設定/データ.rb":           {{"src/設定/データ.rb"}, {"ruby"}},
		"Fix src/한글.java":             {{"src/한글.java"}, {"java"}},
		"Fix “src/главная.ts”":        {{"src/главная.ts"}, {"typescript"}},
		"Sửa tệp cấu.hình":            {{}, {}},
		"Thank Rubý, Javá and Rustò.": {{}, {}},
	} {
		for _, form := range []norm.Form{norm.NFC, norm.NFD} {
			f := fingerprint(form.String(text))
			require.Equal(t, want, [2][]string{f.Paths, f.Languages}, "%+q", form.String(text))
		}
	}
}

func TestPunctuationAsPeopleTypeIt(t *testing.T) {
	require.Equal(t, "fix", fingerprint("The search doesn’t find old posts").Kind)
	require.Equal(t, "high", fingerprint("Tidy the imports and don’t ask").Autonomy)
	require.Equal(t, 1000, fingerprint("Translate these 1,000 files").FileEstimate)
	require.Equal(t, 7, fingerprint("Step 3,7 files to go").FileEstimate)
	for text, language := range map[string]string{
		"Write a thread pool in C++": "cpp", "用C++17写一个线程池": "cpp", "Port this to C#.": "csharp", "用 TS 重写": "typescript", "Write a debounce in JS": "javascript",
	} {
		require.Equal(t, []string{language}, fingerprint(text).Languages, text)
	}
	require.Empty(t, fingerprint("Replace inc++ and abc#1").Languages)
}

func TestRulesSeeTheEndOfAHugeTask(t *testing.T) {
	log := strings.Repeat("日志 line of a pasted log, with no path.\n", 25_000)
	require.Equal(t, 1, *decide(nil, ruled(t, rules, log+"后台跑")).Rule)
	require.Equal(t, 3, *decide(nil, ruled(t, rules, log+"see main.tf")).Rule)
}

func TestAnyTextGetsADecision(t *testing.T) {
	request := ruled(t, rules, "")
	request.ReadFile = func(string) []byte { return nil }
	pieces := rapid.SampledFrom([]string{".", "/", `\`, "*", "[", "file", "文", "\xff", " ", "\n", "go", "all ", "3", "个", "..", "@", "-"})
	rapid.Check(t, func(t *rapid.T) {
		request.Text = strings.Join(rapid.SliceOf(rapid.OneOf(pieces, pieces, rapid.String())).Draw(t, "text"), "")
		decision := decide(nil, request)
		require.True(t, decision.Available)
		require.Positive(t, decision.Fingerprint.FileEstimate)
		require.NotContains(t, decision.Reason, "\n")
	})
}

func FuzzDecide(f *testing.F) {
	f.Add("请你 Please fix 所有 ./文档/*.md, a/B and 3 个文件 in x.go(1)?", "auth*")
	f.Fuzz(func(t *testing.T, text, tag string) {
		request := ruled(t, rules, text)
		request.Tags, request.ReadFile = []string{tag}, func(string) []byte { return []byte(tag) }
		require.True(t, decide(nil, request).Available)
	})
}
