package chat

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// intent is the form of a message.
type intent int

const (
	// prose is a task, unless a pending request makes that doubtful.
	prose intent = iota
	// verdict is a yes or a no that names no request, and so settles none.
	verdict
	// choice is a number, alone or with words after a colon.
	choice
	// numbered is a number, a space and words: a choice, or a task such as "404 page is blank".
	numbered
	// nearChoice is a number in brackets or beside a verdict, such as "[12]" or "deny 12: words". It chooses nothing.
	nearChoice
	// command is a verb, with an id or a path where it takes one.
	command
)

// parsed is what a message says by its form alone.
type parsed struct {
	intent intent
	number int
	verb   verb
	// target is a task's id or a repository.
	target, words string
}

// verdicts are the words that people answer with.
const verdicts = "y|n|yes|no|yep|yeah|nope|ok|okay|not ok|not okay|k|sure|fine|go|go ahead|do it|don't|lgtm|allow|approve|approved|deny|denied|reject|" +
	"always|land|merge|discard|stop|cancel|wait|thanks|thank you|hi|hello|" +
	"是|是的|否|不|不是|好|好的|好吧|不好|行|不行|嗯|对|不对|要|不要|可以|不可以|同意|不同意|允许|不允许|批准|不批准|拒绝|确认|确定|通过|不通过|" +
	"合入|丢弃|停止|取消|继续|等等|收到|谢谢|你好|" +
	"not yet|not now|later|hold on|do not|don't land|don't land it|do not land|do not land it|don't merge|do not merge|land it|merge it|looks good|" +
	"别|先别|先不|先不要|暂不|算了|不合入|不要合入|别合入|先别合入|先不合入|暂不合入|不要合并|合入吧|没问题"

func isVerdict(text string) bool {
	core := strings.TrimFunc(strings.ToLower(width.Fold.String(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	core = strings.ReplaceAll(core, "’", "'") // as a phone types it
	return core == "" || slices.Contains(strings.Split(verdicts, "|"), strings.Join(strings.Fields(core), " "))
}

func cutWord(text string) (word, rest string) {
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

var loneNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(\D*)(\d{1,4})([^\d:]*)(?::(.*))?$`)
})

func parse(text string) parsed {
	text = strings.TrimSpace(text)
	if message, ok := parseNumber(text); ok {
		return message
	}
	if message, ok := parseCommand(text); ok {
		return message
	}
	if around := loneNumber().FindStringSubmatch(width.Fold.String(text)); around != nil && isVerdict(around[1]+" "+around[3]) {
		number, _ := strconv.Atoi(around[2]) // it has four digits at most
		return parsed{intent: nearChoice, number: number, words: strings.TrimSpace(around[4])}
	}
	if isVerdict(text) {
		return parsed{intent: verdict}
	}
	return parsed{intent: prose, words: text}
}

func parseNumber(text string) (parsed, bool) {
	rest := strings.TrimLeft(text, "0123456789０１２３４５６７８９")
	number, err := strconv.Atoi(width.Fold.String(text[:len(text)-len(rest)]))
	if err != nil {
		return parsed{}, false
	}
	words := strings.TrimSpace(rest)
	if words == "" || words == "." || words == "。" {
		return parsed{intent: choice, number: number}, true
	}
	for _, colon := range []string{":", "："} {
		// A time, such as 10:30, has a digit straight after its colon.
		if after, found := strings.CutPrefix(words, colon); found && strings.IndexFunc(after, unicode.IsDigit) != 0 {
			return parsed{intent: choice, number: number, words: strings.TrimSpace(after)}, true
		}
	}
	return parsed{intent: numbered, number: number, words: strings.TrimLeft(words, ",，、 ")}, true
}

// cutID takes a task's id from the start of text. It is empty if there is none.
func cutID(text string) (id, words string) {
	const shortest = 4
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.Is(unicode.Hex_Digit, r) })
	id = width.Fold.String(text[:len(text)-len(rest)])
	next, size := utf8.DecodeRuneInString(rest)
	switch {
	case len(id) < shortest:
	case strings.Trim(rest, ".。!！") == "":
		return id, ""
	case strings.ContainsRune(":：,，", next):
		return id, strings.TrimSpace(rest[size:])
	case unicode.IsSpace(next), unicode.Is(unicode.Han, next):
		return id, strings.TrimSpace(rest)
	}
	return "", text
}

func parseCommand(text string) (parsed, bool) {
	word, rest := cutWord(text)
	// Chinese puts no space between a verb and its id.
	if after := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) }); after != text && !strings.HasPrefix(text, "仓库") {
		if id, _ := cutID(after); id != "" {
			word, rest = text[:len(text)-len(after)], after
		}
	}
	name, slashed := strings.CutPrefix(strings.ToLower(width.Fold.String(word)), "/")
	id, words := cutID(rest)
	does := func(verb verb, target, words string) parsed {
		return parsed{intent: command, verb: verb, target: target, words: words}
	}
	if rest == "" {
		switch strings.TrimRight(name, ".。｡!") {
		case "list", "ls", "tasks", "status", "列表", "任务", "状态":
			return does(showList, "", ""), true
		case "repo", "repos", "仓库":
			return does(showRepos, "", ""), true
		case "hi", "hello", "hey", "你好", "您好", "在吗": // WeChat's owner must write first
			return does(showHelp, "", ""), true
		case "help", "?", "帮助", "new", "新任务", "show", "diff", "查看", "reply", "回复": // a verb alone is no task
			return does(showHelp, "", ""), true
		}
		return does(showHelp, "", ""), slashed && !strings.Contains(name, "/")
	}
	switch name {
	case "pair": // the greeting that named the owner may be delivered again
		return does(showHelp, "", ""), slashed
	case "repo", "repos", "仓库":
		first, more := cutWord(rest)
		return does(pickRepo, rest, ""), slashed || more == "" || strings.ContainsAny(first, `/\~`)
	case "new", "新任务":
		return does(start, "", rest), slashed
	// What only a card may do is answered with that card.
	case "show", "diff", "查看", "land", "merge", "discard", "undo", "retry", "resume", "approve", "allow", "deny",
		"合入", "丢弃", "撤销", "重试", "继续", "批准", "允许", "拒绝":
		return does(showTask, id, ""), id != "" && words == ""
	case "cancel", "stop", "停止", "取消":
		return does(cancel, id, ""), id != "" && words == ""
	case "reply", "回复":
		return does(reply, id, words), id != ""
	}
	return parsed{}, false
}
