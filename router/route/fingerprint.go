package route

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// The grades of complexity and autonomy.
const (
	low    = "low"
	medium = "medium"
	high   = "high"
)

const kindOther = "other"

// A task says what it wants near its start. The rest is mostly pasted logs and code.
const askBytes, shownPaths = 600, 20

// kindCues lists each kind's cues. Strong ones name what the work is about, and beat the
// weak verbs that go with any kind: "add tests" is a test task. Among equals the earliest wins.
var kindCues = []struct {
	kind         string
	strong, weak cues
}{
	{"fix", "fix, fixes, fixing, bugfix, hotfix, debug, repair, make the test*, make the failing, 修复, 修正, 修一下, 修好, 修掉, 改 bug, 修 bug, 排查, 解决",
		"bug*, crash*, broken, fail*, error*, exception, traceback, regression, wrong, incorrect*, doesn t, does not, typo*, 报错, 崩溃, 失败, 错误, 异常, 不工作, 错别字, 故障"},
	{"test", "write test*, write a test, add test*, add a test, more tests, unit test*, integration test*, regression test*, e2e test*, test case*, tests for, coverage, 单元测试, 单测, 测试用例, 写测试, 补测试, 补充测试, 加测试, 添加测试, 集成测试, 覆盖率",
		"test, tests, testing, 测试"},
	{"refactor", "refactor*, rename, restructure, simplify, clean up, cleanup, deduplicate, migrate, rewrite, 重构, 重命名, 改名, 简化, 迁移, 重写",
		"extract, move, split, port, optimi*, speed up, 抽取, 提取, 拆分, 优化, 整理, 清理"},
	{"docs", "document, documentation, docstring*, changelog, translate, update the readme, update the docs, write docs, write a readme, add comments, 写文档, 更新文档, 补充文档, 注释, 翻译",
		"readme, docs, comment, comments, 文档"},
	{"review", "review, audit, read through, 审查, 审计, 评审, 走查, 通读", "inspect, check, compare, 检查, 对照"},
	{"question", "explain, summari*, 解释, 讲解, 总结, 是什么, 什么意思", "what, why, how, where, which, 为什么, 怎么, 如何, 哪里, 哪个, 吗"},
	{"chore", "bump, upgrade, reformat, 升级, 格式化", "chore, lint, format, dependenc*, release, ci, 依赖, 发布"},
	{"feature", "implement, 实现, 新增, 开发, 搭建, 搭一个, 做一个", "add, create, build, write, make, support, feature, new, 添加, 增加, 加上, 加一, 加个, 创建, 新建, 支持, 写一个, 功能"},
}

const (
	smallCues cues = "typo*, spelling, one line*, single line, a line, bump, rename, trivial, tiny, small, simple, minor, quick, comment, log line, wording, off by one, " +
		"错别字, 拼写, 笔误, 一行, 两行, 几行, 简单, 小改, 小 bug, 微调, 改名, 重命名, 版本号, 注释, 文案"
	hardCues cues = "race, deadlock*, concurren*, leak*, flaky, intermittent*, performance, security, vulnerab*, algorithm*, protocol, refactor*, " +
		"竞态, 死锁, 并发, 泄漏, 偶发, 偶现, 性能, 安全, 漏洞, 算法, 协议, 重构"
	largeCues cues = "from scratch, architect*, redesign, rewrite, migrate, overhaul, end to end, distributed, full stack, build a*, build me, " +
		"从零, 从头, 架构, 重新设计, 重写, 迁移, 分布式, 全栈, 搭建, 搭一个"
	// wholeCues take in the repository, and everyCues whatever folder is named.
	wholeCues cues = "whole repo*, entire repo*, whole codebase, entire codebase, whole project, entire project, across the repo*, across the codebase, across the project, " +
		"all files, all the files, every file, everywhere, 整个仓库, 整个项目, 整个代码, 全仓, 全项目, 所有文件, 全部文件, 所有代码, 全部代码"
	everyCues cues = "all, every, each, entire, whole, read through, 所有, 全部, 每个, 整个, 通读"
	aloneCues cues = "overnight, in the background, unattended, autonomous*, on your own, don t ask, do not ask, keep going, until, hours, " +
		"后台, 通宵, 过夜, 无人值守, 自主, 自己决定, 不要问, 不用问, 直到, 小时"
	guidedCues cues = "ask me, check with me, confirm with me, step by step, only change, don t change, do not change, 问我, 跟我确认, 先确认, 一步一步, 只改, 不要改"
)

// languages gives each language's file extensions, and the words that point to it.
var languages = []struct {
	name, extensions string
	words            cues
}{
	{"go", "go", "golang, goroutine*, in go, go 语言, go 代码"},
	{"python", "py pyi ipynb", "python*, django, flask, pytest, fastapi"},
	{"typescript", "ts tsx", "typescript"},
	{"javascript", "js jsx mjs cjs vue svelte", "javascript, nodejs, react, vue, svelte"},
	{"rust", "rs", "rust, cargo"},
	{"java", "java", "java, maven, spring boot"},
	{"kotlin", "kt kts", "kotlin"},
	{"swift", "swift", "swiftui"},
	{"c", "c h", "c 语言"},
	{"cpp", "cc cpp cxx hpp", "cpp, cmake"},
	{"csharp", "cs", "csharp, dotnet"},
	{"ruby", "rb", "ruby, rails"},
	{"php", "php", "php, laravel"},
	{"shell", "sh bash zsh ps1", "bash, powershell"},
	{"sql", "sql", "sql"},
	{"terraform", "tf tfvars", "terraform"},
}

// subject is a task's text and repository, each read no further than is needed.
type subject struct {
	Request
	print        Fingerprint
	ask          func() phrase
	folded       func() string
	files        func() []string
	mentioned    func() []string
	touched      func() []string
	dependencies func() []string
}

func newSubject(request Request) *subject {
	s := &subject{Request: request}
	s.ask = sync.OnceValue(func() phrase { return newPhrase(head(strings.TrimSpace(s.Text), askBytes)) })
	s.folded = sync.OnceValue(func() string { return fold(s.Text) })
	s.mentioned = sync.OnceValue(func() []string { return pathsIn(s.Text) })
	s.touched = sync.OnceValue(s.findTouched)
	s.dependencies = sync.OnceValue(s.readDependencies)
	s.files = func() []string { return nil }
	if s.Files != nil {
		s.files = sync.OnceValue(s.Files)
	}
	if s.Fingerprint != nil {
		s.print = *s.Fingerprint
	} else {
		s.print = s.fingerprint()
	}
	return s
}

func (s *subject) fingerprint() Fingerprint {
	ask, tags, paths := s.ask(), newPhrase(strings.Join(s.Tags, " ")), s.mentioned()
	f := Fingerprint{
		Kind:         cmp.Or(kindOf(tags), kindOf(ask), kindOther),
		Modality:     "text",
		Languages:    []string{},
		Paths:        append([]string{}, paths[:min(len(paths), shownPaths)]...),
		FileEstimate: s.countFiles(),
	}
	if s.Images {
		f.Modality = "image"
	}
	for _, language := range languages {
		extensions := strings.Fields(language.extensions)
		if ask.has(language.words) || tags.has(cues(language.name)) || slices.ContainsFunc(f.Paths, func(name string) bool {
			return slices.Contains(extensions, strings.TrimPrefix(path.Ext(name), "."))
		}) {
			f.Languages = append(f.Languages, language.name)
		}
	}
	f.Complexity = s.complexity(f)
	if f.FileEstimate == 0 {
		f.FileEstimate = map[string]int{low: 1, medium: 3, high: 12}[f.Complexity]
	}
	switch {
	case ask.has(guidedCues):
		f.Autonomy = low
	case ask.has(aloneCues):
		f.Autonomy = high
	default:
		f.Autonomy = f.Complexity
	}
	return f
}

func kindOf(text phrase) string {
	var kind string
	best := 2 * len(text)
	for _, entry := range kindCues {
		if at := text.first(entry.strong); at >= 0 && at < best {
			kind, best = entry.kind, at
		}
		if at := text.first(entry.weak); at >= 0 && len(text)+at < best {
			kind, best = entry.kind, len(text)+at
		}
	}
	return kind
}

// complexity guesses the size of the change: low is under about 50 lines.
func (s *subject) complexity(f Fingerprint) string {
	ask, opening := s.ask(), head(s.Text, 16<<10)
	// A Chinese character says about as much as three letters, and takes three bytes.
	length := len(strings.TrimSpace(opening))
	score := 0
	for _, sign := range []struct {
		holds  bool
		points int
	}{
		{ask.has(smallCues), -2},
		{length < 160 && slices.Contains([]string{"fix", "docs", "chore", "question"}, f.Kind), -1},
		{ask.has(hardCues), 1},
		{ask.has(largeCues), 3},
		{ask.has(aloneCues), 1},
		{length > 1200, 1},
		{listItems(opening) >= 5, 2},
		{f.FileEstimate > 5, 1},
		{f.FileEstimate > 30, 2},
	} {
		if sign.holds {
			score += sign.points
		}
	}
	switch {
	case score < 0:
		return low
	case score >= 3:
		return high
	}
	return medium
}

func listItems(text string) (count int) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		rest := strings.TrimLeft(line, "0123456789")
		mark, _ := utf8.DecodeRuneInString(rest)
		if strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") || rest != line && strings.ContainsRune(".)、）", mark) {
			count++
		}
	}
	return count
}

// countFiles is how many files the task says that it takes in, or 0 when it does not say.
func (s *subject) countFiles() int {
	ask, paths := s.ask(), s.mentioned()
	count := max(statedFiles(ask), len(paths))
	switch {
	case ask.has("hundreds of, 几百, 数百, 上百"):
		count = max(count, 300)
	case ask.has("thousands of, 几千, 数千, 上千"):
		count = max(count, 3000)
	case ask.has("dozens of, 几十, 数十"):
		count = max(count, 40)
	}
	switch {
	case ask.has(wholeCues):
		return max(count, len(s.files()))
	case ask.has(everyCues) || slices.ContainsFunc(paths, func(name string) bool { return strings.Contains(name, "*") || strings.HasSuffix(name, "/") }):
		return max(count, len(s.under(slices.Concat(paths, s.pointedTo()))))
	}
	return count
}

// statedFiles reads a count such as "200 source files" or "300 个文件".
func statedFiles(ask phrase) (count int) {
	words := strings.Fields(string(ask))
	for i, word := range words {
		if n, err := strconv.Atoi(word); err == nil && n < 1e7 {
			next := phrase(" " + head(strings.Join(words[i+1:min(i+3, len(words))], " "), 24) + " ")
			if next.has("files, documents, docs") || next.first("个, 份, 篇, 多") == 1 && next.has("文件, 文档") {
				count = max(count, n)
			}
		}
	}
	return count
}
