package route

// kindCues lists each kind's cues, in three ranks. The first names what the work is about, and
// beats the last, whose words go with any kind: "add tests" is a test task. Within a rank the earliest wins.
var kindCues = []struct {
	kind  string
	ranks [3]cues
}{
	{"fix", [3]cues{
		"fix, fixes, fixing, bugfix, hotfix, debug, repair, ^investigate, make the test*, make the failing, is red, figure out why, 修复, 修正, " +
			"修一下, 修下, 修好, 修掉, 改 bug, 修 bug, 排查, 解决, 查一下原因, 查下原因",
		"typeerror, referenceerror, valueerror, keyerror, attributeerror, nullpointerexception, panic, segfault, traceback, 跑不起来, 启动不了, " +
			"编译不过, 打不开, 没反应, 白屏, 乱码, 得不对, 不对了, returns 500",
		"bug*, crash*, broken, broke, fail*, error*, exception, regression, wrong, incorrect*, doesn t, does not, isn t, won t, not working, " +
			"no longer, stopped working, typo*, off by, stuck, hangs, freezes, flaky, randomly, it should, users report, 报错, 崩溃, 闪退, 失败, " +
			"错误, 异常, 不工作, 不生效, 不显示, 不对, 不正确, 无法, 错别字, 错位, 故障, 卡死, 卡住, 丢失, 偶尔, 偶发, 偶现",
	}},
	{"test", [3]cues{
		"write test*, write a test, add test*, add a test, more tests, no tests, unit test*, integration test*, regression test*, e2e test*, " +
			"test case*, tests for, coverage, ^cover, 单元测试, 单测, 测试用例, 写测试, 补测试, 补充测试, 加测试, 添加测试, 个测试, 集成测试, 覆盖率",
		"",
		"test, tests, testing, 测试",
	}},
	{"refactor", [3]cues{
		"refactor*, ^rename, restructure, simplify, clean up, ^cleanup, deduplicate, migrate, rewrite, ^convert, ^replace, get rid of, dead code, " +
			"重构, 重命名, 改名, 简化, 迁移, 重写",
		"it faster, speed up, too slow, 抽成, 抽出, 封装成, 太慢",
		"rename, extract, move, split, port, optimi*, duplicated, unused code, 抽取, 提取, 拆分, 拆成, 拆一下, 换成, 优化, 整理, 清理, 删掉, 替换",
	}},
	{"docs", [3]cues{
		"^document, documentation, docstring*, jsdoc, godoc, changelog, translate, update the readme, update the docs, write docs, " +
			"write a readme, add comments, 写文档, 更新文档, 补充文档, 注释, 翻译",
		"a guide, short guide, user guide, a tutorial, 使用说明, 教程",
		"readme, docs, comments, 文档",
	}},
	{"review", [3]cues{
		"^review, ^audit, code review, review the, review my, review this, review 一下, read through, look over, 审查, 审计一下, ^审计, 评审, " +
			"走查, 通读, 有没有问题",
		"",
		"inspect, check, compare, 检查, 对照, 有没有",
	}},
	{"question", [3]cues{
		"explain, summari*, walk me through, 解释, 讲解, 讲讲, 介绍一下, 总结, 是什么, 什么意思, 是怎么, 是如何",
		"",
		"what, why, how, where, which, 为什么, 为啥, 怎么, 如何, 哪里, 哪个, 哪些, 吗",
	}},
	{"chore", [3]cues{
		"bump, ^upgrade, reformat, 升级, 升到, 格式化",
		"",
		"chore, upgrade, lint, linter, eslint, prettier, ^pin, format, dependenc*, release, ci, 依赖, 发布, 发版",
	}},
	{"feature", [3]cues{
		"implement, 实现, 新增, ^开发, 开发一个, 搭建, 搭一个, 做一个",
		"加一个, 加个, 做个, 接入",
		"add, create, build, write, make, support, feature, new, ^let, ^allow, ^show, we need, i want, d like, 添加, 增加, 加上, 加一, 创建, " +
			"新建, 支持, 写一个, 写个, 改成, 功能",
	}},
}

const (
	// courtesyCues may open a request, and say nothing of it. A question that has one is a request.
	courtesyCues cues = "can you, could you, would you, can we, please, let s, 请你, 麻烦, 能不能, 能否, 可不可以, 帮我, 帮忙"
	smallCues    cues = "typo*, spelling, one line*, single line, a line, bump, rename, trivial, tiny, small, simple, minor, quick, code comment, log line, " +
		"wording, off by one, 错别字, 拼写, 笔误, 一行, 两行, 几行, 简单, 小改, 小 bug, 微调, 改名, 重命名, 版本号, 注释, 文案"
	hardCues cues = "race, deadlock*, concurren*, leak*, flaky, intermittent*, randomly, sometimes, figure out, performance, security, vulnerab*, algorithm*, " +
		"protocol, refactor*, 竞态, 死锁, 并发, 泄漏, 偶发, 偶现, 偶尔, 排查, 性能, 安全, 漏洞, 算法, 协议, 重构"
	largeCues cues = "from scratch, architect*, redesign, rewrite, migrate, overhaul, end to end, distributed, full stack, ^build a, ^build an, build me, " +
		"从零, 从头, 架构, 重新设计, 重写, 迁移, 分布式, 全栈, 搭建, 搭一个"
	// wholeCues take in the repository, and everyCues whatever folder is named.
	wholeCues cues = "whole repo*, entire repo*, whole codebase, entire codebase, whole project, entire project, across the repo*, across the codebase, " +
		"across the project, all files, all the files, every file, everywhere, 整个仓库, 整个项目, 整个代码, 全仓, 全项目, 所有文件, 全部文件, " +
		"所有代码, 全部代码"
	everyCues cues = "all, every, each, entire, whole, read through, 所有, 全部, 每个, 整个, 通读"
	// aloneCues speak of the work, not the product: 后台 alone is an admin site, and hours may be a timeout.
	aloneCues cues = "overnight, this in the background, it in the background, unattended, autonomous*, on your own, don t ask, do not ask, keep going, " +
		"for hours, until all, until it passes, until the tests, until they pass, until done, 后台跑, 放后台, 后台慢慢, 通宵, 过夜, 无人值守, " +
		"自主, 自己决定, 不要问, 不用问, 直到, 几个小时, 跑一晚"
	guidedCues cues = "ask me, check with me, confirm with me, step by step, only change, don t change, do not change, 问我, 跟我确认, 先确认, 一步一步, 只改, " +
		"不要改"
)

// languages gives each language's file extensions, and the words that point to it.
var languages = []struct {
	name, extensions string
	words            cues
}{
	{"go", "go", "golang, goroutine*, in go, 用 go, go 语言, go 代码, go 版本, go 项目"},
	{"python", "py pyi ipynb", "python*, django, flask, pytest, fastapi"},
	{"typescript", "ts tsx", "typescript, in ts, 用 ts"},
	{"javascript", "js jsx mjs cjs vue svelte", "javascript, in js, 用 js, nodejs, node js, next js, react, vue, svelte"},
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
