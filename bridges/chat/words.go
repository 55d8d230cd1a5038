package chat

import (
	"troika/bridges/host"
	"troika/router/approval"
	"troika/router/task"
)

type phrase = host.Phrase

func (c *conversation) say(p phrase, args ...any) string { return p.In(c.language, args...) }

// Choices.
var (
	allowOnce      = phrase{"Allow", "允许"}
	allowAlways    = phrase{"Always allow", "始终允许"}
	allowSandboxed = phrase{"Allow all in the sandbox", "允许沙箱内的全部命令"}
	denyIt         = phrase{"Deny", "拒绝"}
	answerIt       = phrase{"Answer", "回答"}
	skipIt         = phrase{"Do not answer", "不回答"}
	landIt         = phrase{"Land", "合入"}
	landAnyway     = phrase{"Land anyway", "仍然合入"}
	replyToIt      = phrase{"Reply", "回复"}
	discardIt      = phrase{"Discard", "丢弃"}
	cancelIt       = phrase{"Cancel", "停止"}
	resumeIt       = phrase{"Resume", "继续"}
	retryIt        = phrase{"Try another harness", "换一个执行器重试"}
	resolveIt      = phrase{"Have the harness resolve it", "让执行器解决冲突"}
	undoIt         = phrase{"Undo", "撤销"}
	trustThem      = phrase{"Trust and go on", "信任并继续"}
	startIt        = phrase{"Start it as a new task", "作为新任务开始"}
	answerWithIt   = phrase{"Answer: %s", "用来回答：%s"}
	denyWithIt     = phrase{"Deny with it: %s", "以此为由拒绝：%s"}
	nextPage       = phrase{"Next page", "下一页"}
	testButtons    = phrase{"Test the way back", "测试回传"}

	whyNot       = phrase{"why, or what to do instead", "原因，或应该怎么做"}
	yourAnswer   = phrase{"your answer", "你的回答"}
	otherMessage = phrase{"another commit message", "改用的提交说明"}
	whatToChange = phrase{"what should change", "需要怎么改"}
	orTypeNumber = phrase{"Or reply with a number:", "也可以回复数字："}
)

// Cards.
var (
	moreToCome    = phrase{"%d more characters are not shown.", "还有 %d 个字符未显示。"}
	readOnToAllow = phrase{"Read to the last page to allow it.", "读到最后一页后才能允许。"}
	inFolder      = phrase{"In %s", "目录：%s"}
	alwaysAdds    = phrase{"“Always allow” adds: %s", "“始终允许”会添加规则：%s"}
	askedBy       = phrase{"Attempt %d · %s", "第 %d 次尝试 · %s"}
	allowedBy     = phrase{"Allowed by %s (%s)", "已由 %s（%s）允许"}
	deniedBy      = phrase{"Denied by %s (%s)", "已由 %s（%s）拒绝"}
	answeredBy    = phrase{"Answered by %s (%s)", "已由 %s（%s）回答"}
	withdrawn     = phrase{"Withdrawn, since the harness or Troika stopped. Nothing was approved.", "执行器或 Troika 已停止，请求已撤回，没有批准任何操作。"}
	seeBelow      = phrase{"Continued in a later card", "后续见新的卡片"}
	stepsDone     = phrase{"%d of %d steps done", "已完成 %d / %d 步"}
	changeSize    = phrase{"Files changed: %d (+%d −%d)", "改动了 %d 个文件（+%d −%d）"}
	moreFiles     = phrase{"and %d more", "另有 %d 个"}
	noChecks      = phrase{"No checks ran.", "没有运行检查。"}
	flaky         = phrase{"%s (failed once, then passed)", "%s（先失败一次，随后通过）"}
	redOnBase     = phrase{"%s (also fails without this change)", "%s（没有这项改动时也失败）"}
	costIs        = phrase{"Cost: %s", "花费：%s"}
	costAtLeast   = phrase{"Cost: at least %s", "花费：至少 %s"}
	costUnknown   = phrase{"Cost: unknown", "花费：未知"}
	onDirtyBase   = phrase{"It started from your uncommitted work.", "任务基于你尚未提交的改动。"}
	commitMessage = phrase{"Commit message: %s", "提交说明：%s"}
	conflictsIn   = phrase{"Conflicts: %s", "冲突文件：%s"}
	landedAs      = phrase{"Landed on %s as %.10s.", "已合入 %s，提交 %.10s。"}
	landedInFiles = phrase{"Landed in your working files, with no commit.", "已合入你的工作区文件，没有创建提交。"}
	diffCut       = phrase{"The diff is too long for a chat, and is cut short. Read the rest at your desk.", "改动太大，这里只显示前面的部分，其余请在电脑上查看。"}
	noDiff        = phrase{"The diff cannot be read: %s", "无法读取改动：%s"}
	contentBarred = phrase{"The chat service refused this card's content. See task %s at your desk.", "聊天服务拒收了这张卡片的内容，请在电脑上查看任务 %s。"}
	noteBarred    = phrase{"The chat service refused the content of Troika's answer.", "聊天服务拒收了 Troika 这条回复的内容。"}
	lastMessage   = phrase{"Troika may send nothing more until you write. Send “list” for the rest.", "在你再次发消息之前，Troika 无法继续发送。回复“列表”即可接收其余消息。"}
	trustTitle    = phrase{"Trust this repository's config?", "信任这个仓库的配置？"}
	trustWarning  = phrase{"These files are new or have changed, and can run commands on your computer.", "这些文件是新的或有变化，它们可以在你的电脑上运行命令。"}
	whichTitle    = phrase{"What should be done with this?", "这条消息要怎么处理？"}
	tasksTitle    = phrase{"Tasks", "任务"}
	reposTitle    = phrase{"Where should the next task run?", "下一个任务在哪个仓库运行？"}
	otherRepo     = phrase{"For another, send: repo PATH", "要用其他仓库，请发送：仓库 路径"}
	trialTitle    = phrase{"A test from troika doctor", "来自 troika doctor 的测试消息"}
	helpTitle     = phrase{"Troika", "Troika"}
	helpLines     = []phrase{
		{"Send a message to start a task. Your computer must be awake.", "发送一条消息即可开始任务。电脑需要保持唤醒。"},
		{"A number from a card chooses it. To add words, write them after a colon.", "回复卡片上的数字即可选择；要附上文字，请写在冒号后面。"},
		{"list: your tasks", "列表：查看任务"},
		{"show ID · reply ID WORDS · cancel ID", "查看 ID · 回复 ID 内容 · 停止 ID"},
		{"repo: choose where the next task runs", "仓库：选择下一个任务的仓库"},
		{"/new WORDS: a task, whatever the words", "/new 内容：不论内容是什么，都作为新任务"},
	}
)

// Outcomes.
var (
	didAllow      = phrase{"Allowed.", "已允许。"}
	didDeny       = phrase{"Denied.", "已拒绝。"}
	didAnswer     = phrase{"Answered.", "已回答。"}
	didReply      = phrase{"Sent to the harness.", "已发给执行器。"}
	didPick       = phrase{"The next task runs in %s.", "下一个任务将在 %s 运行。"}
	didTest       = phrase{"It works both ways.", "收发都正常。"}
	working       = phrase{"Working on it…", "正在处理…"}
	alreadyDone   = phrase{"That was done already.", "这项操作已经执行过了。"}
	workChanged   = phrase{"The work has changed since that card, so nothing was done. Use the newest card.", "那张卡片之后改动已有变化，没有执行任何操作。请使用最新的卡片。"}
	notDone       = phrase{"Not done: %s", "未能完成：%s"}
	notOwner      = phrase{"Only the paired owner can do this.", "只有已配对的用户可以操作。"}
	notOriginal   = phrase{"That is not the card that Troika sent, so nothing was done.", "这不是 Troika 发出的原卡片，没有执行任何操作。"}
	noSuchNumber  = phrase{"No card offers %d, so nothing was done.", "没有卡片提供选项 %d，没有执行任何操作。"}
	wordsNeeded   = phrase{"That needs words. Write them after the number, as in “%d: …”.", "这一项需要文字，请写在数字后面，例如“%d：…”。"}
	formUnclear   = phrase{"Nothing was done. Send “%d: your words” to choose it, or start with /new for a task.", "没有执行任何操作。要选择这一项，请发送“%d：你的话”；要开始新任务，请以 /new 开头。"}
	wordsUnclear  = phrase{"Nothing was done. Send %d alone to choose it, or start with /new for a task.", "没有执行任何操作。要选择这一项，请只发送 %d；要开始新任务，请以 /new 开头。"}
	unclear       = phrase{"Nothing was done. To answer, use the card's own choices.", "没有执行任何操作。请使用卡片上的选项来回应。"}
	textOnly      = phrase{"Nothing was done: Troika reads only text here. Send it again as text alone.", "没有执行任何操作：这里只能处理文字，请只用文字重新发送。"}
	noTasks       = phrase{"There are no tasks yet.", "还没有任务。"}
	noRepo        = phrase{"Troika knows no repository yet. Send “repo PATH”, then the task again.", "Troika 还不知道任何仓库。请先发送“仓库 路径”，再重新发送任务。"}
	cutShortWhile = phrase{"Troika stopped while it was handling “%s”, and has not repeated it. Send “list” to see where things stand.", "Troika 在处理“%s”时停止了，之后没有重复执行。发送“列表”可以查看现状。"}
)

// look is how a task's state is shown.
func look(state task.State) (phrase, Tone) {
	switch state {
	case task.Queued:
		return phrase{"Queued", "排队中"}, Busy
	case task.Running:
		return phrase{"Running", "运行中"}, Busy
	case task.Checking:
		return phrase{"Checking", "检查中"}, Busy
	case task.Waiting:
		return phrase{"Waiting for you", "等你回应"}, Busy
	case task.Review:
		return phrase{"Ready to review", "待审阅"}, Urgent
	case task.Answered:
		return phrase{"Answered", "已回答"}, Good
	case task.Landed:
		return phrase{"Landed", "已合入"}, Good
	case task.Conflict:
		return phrase{"Conflict", "有冲突"}, Bad
	case task.Failed:
		return phrase{"Failed", "失败"}, Bad
	case task.Cancelled:
		return phrase{"Stopped", "已停止"}, ""
	case task.Interrupted:
		return phrase{"Interrupted", "已中断"}, Bad
	}
	return phrase{"Discarded", "已丢弃"}, ""
}

// asking is a request's title, and the syntax of its detail.
func asking(kind approval.Kind) (title phrase, syntax string) {
	switch kind {
	case approval.Command:
		return phrase{"Run this command?", "运行这条命令？"}, "text"
	case approval.Edit:
		return phrase{"Make this edit?", "进行这项修改？"}, "diff"
	case approval.Read:
		return phrase{"Read these files?", "读取这些文件？"}, "text"
	case approval.Question:
		return phrase{"A question for you", "有一个问题需要你回答"}, ""
	case approval.Consent:
		return phrase{"Share this repository?", "共享这个仓库的代码？"}, ""
	case approval.Spending:
		return phrase{"Pay by the token?", "按用量付费？"}, ""
	case approval.Dispatch:
		return phrase{"Hand this to a program outside the sandbox?", "交给沙箱之外的程序？"}, ""
	case approval.Plan:
		return phrase{"Run this plan?", "执行这个计划？"}, "text"
	}
	return phrase{"Use this tool?", "使用这个工具？"}, "text"
}
