package chat

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/width"
)

var messages = map[string]parsed{
	"12":                       {intent: choice, number: 12},
	" １２。\n":                   {intent: choice, number: 12},
	"12: use tabs":             {intent: choice, number: 12, words: "use tabs"},
	"12：先跑测试":                  {intent: choice, number: 12, words: "先跑测试"},
	"12 not ok":                {intent: numbered, number: 12, words: "not ok"},
	"12不同意":                    {intent: numbered, number: 12, words: "不同意"},
	"404 page is blank":        {intent: numbered, number: 404, words: "page is blank"},
	"10:30 job fails":          {intent: numbered, number: 10, words: ":30 job fails"},
	"[12]":                     {intent: nearChoice, number: 12},
	"【１２】合入":                   {intent: nearChoice, number: 12},
	"allow 12":                 {intent: nearChoice, number: 12},
	"land a1b2c3":              {intent: command, verb: showTask, target: "a1b2c3"},
	"丢弃a1b2c3":                 {intent: command, verb: showTask, target: "a1b2c3"},
	"你好！":                      {intent: command, verb: showHelp},
	"OK!":                      {intent: verdict},
	"not  ok":                  {intent: verdict},
	"不同意。":                     {intent: verdict},
	"👍":                        {intent: verdict},
	"":                         {intent: verdict},
	"cancel":                   {intent: verdict},
	"？":                        {intent: command, verb: showHelp},
	"/frobnicate":              {intent: command, verb: showHelp},
	"/pair ABCD2345":           {intent: command, verb: showHelp},
	"List":                     {intent: command, verb: showList},
	"仓库":                       {intent: command, verb: showRepos},
	"repo ~/my code":           {intent: command, verb: pickRepo, target: "~/my code"},
	"停止\u3000a1b2":             {intent: command, verb: cancel, target: "a1b2"},
	"reply a1b2c3 add\ntest":   {intent: command, verb: reply, target: "a1b2c3", words: "add\ntest"},
	"reply a1b2c3: add a test": {intent: command, verb: reply, target: "a1b2c3", words: "add a test"},
	"回复a1b2c3，加个测试":            {intent: command, verb: reply, target: "a1b2c3", words: "加个测试"},
	"停止ａ１ｂ２":                   {intent: command, verb: cancel, target: "a1b2"},
	"Cancel a1b2c3.":           {intent: command, verb: cancel, target: "a1b2c3"},
	"仓库2024年的日志要归档":            {intent: prose, words: "仓库2024年的日志要归档"},
	"List.":                    {intent: command, verb: showList},
	"列表。":                      {intent: command, verb: showList},
	"diff":                     {intent: command, verb: showHelp},
	"/show":                    {intent: command, verb: showHelp},
	"/new":                     {intent: command, verb: showHelp},
	"/new list":                {intent: command, verb: start, words: "list"},
}

func TestParse(t *testing.T) {
	for text, want := range messages {
		require.Equal(t, want, parse(text), "%q", text)
	}
	for _, task := range []string{
		"cancel the subscription when a card fails", "list all users in the admin page", "repo settings page crashes", "new button for export",
		"/api/users returns 500", "help me fix the build", "ok button is misaligned", "99999999999999999999 overflows",
		"show face.png in the header", "reply faster to pings", "查看1000条记录时崩溃", "/status returns 500", "停止服务时丢数据",
		"fix #12", "allow 12 retries", "retry failed charges", "允许3次重试",
	} {
		require.Equal(t, parsed{words: task}, parse(task))
	}
}

// A choice is made only by a message that is its number, or its number and a colon.
func FuzzParse(f *testing.F) {
	for text := range messages {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := parse(text)
		require.NotContains(t, []verb{allow, answer, land, accept, discard}, got.verb)
		require.Contains(t, text, got.words, "words are passed on as they were written")
		if got.intent == prose {
			require.Equal(t, strings.TrimSpace(text), got.words)
		}
		if slices.Contains([]verb{showTask, cancel, reply}, got.verb) {
			require.Regexp(t, "^[0-9a-fA-F]{4,}$", got.target, "with no id, the router would pick a task")
		}
		if got.intent != choice {
			return
		}
		head, _, _ := strings.Cut(width.Fold.String(text), ":")
		number, err := strconv.Atoi(strings.TrimSpace(strings.TrimRight(strings.TrimSpace(head), ".。")))
		require.NoError(t, err)
		require.Equal(t, number, got.number)
	})
}

func FuzzPagesLoseNothing(f *testing.F) {
	f.Add("第一行\nsecond line\n"+strings.Repeat("长", 90), uint8(20))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		for text = strings.ToValidUTF8(text, ""); text != ""; {
			start := page(text, int(room)+4)
			require.NotEmpty(t, start)
			require.True(t, utf8.ValidString(start) && strings.HasPrefix(text, start))
			require.LessOrEqual(t, utf8.RuneCountInString(start), int(room)+4)
			text = text[len(start):]
		}
	})
}

func TestSecondThoughtsAreNeitherATaskNorACommitMessage(t *testing.T) {
	for _, words := range []string{"Not yet.", "Don’t land it!", "先别合入", "不要合入。", "Looks good"} {
		require.True(t, isVerdict(words), words)
	}
	require.False(t, isVerdict("Don’t land on the login page after signing out"))
}
