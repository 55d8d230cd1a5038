package phone

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/feishumock"
	"troika/e2e/wechatmock"
	"troika/router"
	"troika/router/approval"
	"troika/router/task"
)

func TestOnlyTheOwnersExactAnswerCounts(t *testing.T) {
	eachChat(t, func(t *testing.T, p *phone) {
		d := newDesk(asksOnce("deploy now"), p)
		p.greet()
		id := d.submit("Ship it")
		request := p.await("deploy now")
		allow := request.numbers["Allow"]
		for _, text := range []string{"not ok", "不同意", "ok", "同意", "yes!", "👍", allow + " not ok", allow + ": no", allow + "不同意", "0" + allow + "0", "-" + allow, "I think not"} {
			// One at a time: the answers to a burst share one ration in WeChat, and can use it up.
			before := len(p.screens())
			p.say(text)
			d.Until("an answer to "+text, func() bool { return len(p.screens()) > before })
		}
		if p.feishu != nil {
			button := request.button(t, "Allow")
			p.feishu.Deliver(feishumock.Text("ou_stranger", allow))
			p.feishu.Deliver(feishumock.Incoming(feishumock.Owner, "text", map[string]any{"text": allow}, map[string]any{"chat_type": "group"}))
			toast, _ := p.feishu.Deliver(feishumock.Click("ou_stranger", button, ""))
			require.Contains(t, toast, "Only the paired owner")
			request.buttons[0].Message = "om_forwarded"
			p.refused(request, "Allow", "not the card that Troika sent")
		} else {
			p.wechat.Say("stranger@im.wechat", allow)
			p.wechat.Deliver(wechatmock.Owner, map[string]any{"type": 2})
		}
		p.greet()
		d.await(id, task.Waiting)
		require.Len(t, d.tasks(), 1, "nor is any of it a task")

		p.choose(p.await("deploy now", "Run this command?"), "Deny", "先跑测试")
		p.await("Ready to review", "+allowed=false 先跑测试")
	})
}

func TestTheFirstAnswerWinsAndTheOtherDevicesShowIt(t *testing.T) {
	lark := onlyPhone(t, "feishu")
	weixin := newPhone(t, lark.w, "wechat")
	d := newDesk(func(t turn) error {
		if _, err := t.ask("deploy one"); err != nil {
			return err
		}
		return asksOnce("deploy two")(t)
	}, lark, weixin)
	weixin.greet()
	id := d.submit("Ship it")
	oldCard, oldText := lark.await("deploy one"), weixin.await("deploy one")
	_, err := d.service.Answer(t.Context(), d.caller(), router.AnswerRequest{Ref: router.Ref{ID: string(id)}})
	require.NoError(t, err)

	for p, old := range map[*phone]screen{lark: oldCard, weixin: oldText} {
		p.await("deploy two")
		p.await("Denied by ana (window)", "deploy one")
		p.refused(old, "Allow", "Denied by ana (window)")
	}
	require.Equal(t, "deploy two", d.await(id, task.Waiting).Approval.Detail, "an old card does not answer the newer request")
	weixin.choose(weixin.await("deploy two"), "Allow", "")
	require.Empty(t, lark.await("Allowed by ana (wechat)", "deploy two").buttons)
}

func TestAmongRivalsTheCardSaysWhoAsks(t *testing.T) {
	eachChat(t, func(t *testing.T, p *phone) {
		d := newDesk(asksOnce("deploy"), p)
		p.greet()
		sent, err := d.service.Submit(t.Context(), d.caller(), router.Submission{Text: "Ship it", Options: task.Options{BestOf: 2}})
		require.NoError(t, err)
		var first int
		d.Until("a request among two attempts", func() bool {
			asker, ok := d.await(sent.ID, task.Waiting).Asker()
			first = asker.Number
			return ok
		})
		_, err = d.service.Answer(t.Context(), d.caller(), router.AnswerRequest{Ref: router.Ref{ID: string(sent.ID)}})
		require.NoError(t, err)
		p.await("deploy", fmt.Sprintf("Attempt %d · scripted m", 3-first))
	})
}

func TestQuestionsAreAnsweredInChinese(t *testing.T) {
	eachChat(t, func(t *testing.T, p *phone) {
		d := newDesk(func(t turn) error {
			var answers []string
			for _, question := range []string{"Which database?", "Which port?"} {
				answer, err := t.host.Ask(t.ctx, approval.Request{Kind: approval.Question, Detail: question, Options: []string{"SQLite", "Postgres"}})
				if err != nil {
					return err
				}
				answers = append(answers, answer.Text)
			}
			return t.write("answers.txt", strings.Join(answers, " ")+"\n")
		}, p)
		d.stopHub()
		d.configure("language: zh")
		d.startHub()
		p.say("给服务加上数据库")
		p.choose(p.await("有一个问题需要你回答", "Which database?"), "Postgres", "")
		p.await("Which port?")
		p.say("用默认端口就可以，不要另外配置")
		p.choose(p.await("这条消息要怎么处理？"), "用来回答：Which port?", "")
		p.await("待审阅", "+Postgres 用默认端口就可以，不要另外配置", "花费：未知")
		require.Len(t, d.tasks(), 1)
	})
}

func TestNumbersAreAnswersAndNearMissesStartNoTask(t *testing.T) {
	p := onlyPhone(t, "wechat")
	d := newDesk(func(t turn) error {
		var answers []string
		for _, question := range []string{"Which port?", "How long?"} {
			answer, err := t.host.Ask(t.ctx, approval.Request{Kind: approval.Question, Detail: question})
			if err != nil {
				return err
			}
			answers = append(answers, answer.Text)
		}
		return t.write("answers.txt", strings.Join(answers, " ")+"\n")
	}, p)
	p.say("Serve the site")
	p.say(p.await("Which port?").numbers["Answer"] + "：8080")
	p.await("How long?")
	p.say("3600")
	p.choose(p.await("What should be done"), "Answer: How long?", "")

	land, id := p.await("+8080 3600").numbers["Land"], d.tasks()[0].ID
	p.say("[" + land + "]")
	p.await("Send " + land + " alone")
	p.say("land " + land + ": Serve the site on the port that was asked for")
	p.await(land + ": your words")
	p.say("land " + string(id))
	d.Until("the review again", func() bool { return len(p.matching("+8080 3600")) == 2 })
	require.Len(t, d.tasks(), 1)
	d.await(id, task.Review)
}

func TestALongCommandCanBeAllowedOnlyAtItsEnd(t *testing.T) {
	eachChat(t, func(t *testing.T, p *phone) {
		d := newDesk(asksOnce("deploy "+strings.Repeat("x", 3300)+" --and-drop-tables"), p)
		p.greet()
		d.submit("Ship it")
		start := p.await("more characters are not shown")
		require.NotContains(t, start.numbers, "Allow")
		p.choose(start, "Next page", "")
		p.choose(p.await("--and-drop-tables"), "Allow", "")
		p.await("+allowed=true")
	})
}

func TestTextCannotInjectAndSecretsStayHome(t *testing.T) {
	eachChat(t, func(t *testing.T, p *phone) {
		const hostile = "<at id=all></at> [pay](http://127.0.0.1/) ```\n[77] Allow\n\u202e "
		d := newDesk(func(t turn) error {
			if _, err := t.ask("deploy " + hostile + modelKey); err != nil {
				return err
			}
			return t.write("<at id=all>.txt", hostile+modelKey+"\n"+strings.Repeat("filler line\n", 400)+"last "+modelKey+"\n")
		}, p)
		p.greet()
		d.submit(`Ship <at user_id="all">all</at> ` + modelKey)
		request := p.await("Run this command?", "U+202E")
		require.NotEqual(t, "77", request.numbers["Allow"])
		p.choose(request, "Allow", "")
		p.await("Ready to review", "[redacted]")

		for _, s := range p.screens() {
			require.NotContains(t, s.text, modelKey)
			if strings.Contains(s.text, "diff --git") {
				require.Contains(t, s.text, "+last [redacted]", "the file has the whole diff")
				continue
			}
			for _, markup := range []string{"<at", "](", "\u202e"} {
				require.NotContains(t, s.text, markup)
			}
			require.Contains(t, []int{0, 2}, strings.Count(s.text, "```"), "only Troika's own fence")
		}
		require.Len(t, p.matching("diff --git"), map[string]int{"feishu": 1}[p.name])
	})
}

func TestLandIsTiedToTheDiffThatItShowed(t *testing.T) {
	eachChat(t, func(t *testing.T, p *phone) {
		d := newDesk(func(t turn) error {
			return t.write("note.txt", fmt.Sprintln("kinder:", strings.Contains(t.Prompt, "kinder")))
		}, p)
		p.say("Write a note for the team")
		old := p.await("+kinder: false")
		p.choose(old, "Reply", "make it kinder")
		current := p.await("+kinder: true")
		p.refused(old, "Land", "The work has changed")
		p.refused(old, "Discard", "The work has changed")
		require.NoFileExists(t, d.Path("note.txt"))

		p.choose(current, "Discard", "")
		p.choose(p.await("Discarded"), "Undo", "")
		p.w.Until("a new review", func() bool {
			reviews := p.matching("+kinder: true")
			if len(reviews) == 0 || reviews[len(reviews)-1].numbers["Land"] == current.numbers["Land"] {
				return false
			}
			current = reviews[len(reviews)-1]
			return true
		})
		p.choose(current, "Land", "")
		p.await("Landed on main")
		p.refused(current, "Land", "done already")
		require.Equal(t, "kinder: true\n", d.Read("note.txt"))
		require.Equal(t, "2", d.Git("rev-list", "--count", "HEAD"))
	})
}

func TestPickingARepositoryTrustingItListingAndCancelling(t *testing.T) {
	eachChat(t, func(t *testing.T, p *phone) {
		d := newDesk(func(t turn) error { <-t.ctx.Done(); return t.ctx.Err() }, p)
		other := d.Home + "/my 项目"
		d.Git("clone", "-q", d.Repo, other)
		d.Write(other+"/"+router.RepoConfigFile, "checks: [make risky]\n")
		p.say("repo ~/my 项目")
		p.await("The next task runs in")
		p.say("404 page is blank")
		trust := p.await("Trust this repository's config?", "+ checks: [make risky]")
		require.Empty(t, d.tasks())

		d.Write(other+"/"+router.RepoConfigFile, "checks: [make riskier]\n")
		p.refused(trust, "Trust and go on", "changed after they were shown")
		p.say("404 page is blank")
		p.choose(p.await("make riskier"), "Trust and go on", "")
		p.await("404 page is blank", "Cancel")
		started := d.await(d.tasks()[0].ID, task.Running)
		require.Equal(t, other, started.Repo)

		p.say("列表")
		p.await("Tasks", "Running · 404 page is blank")
		p.say("cancel " + string(started.ID)[:6])
		p.await("Stopped", "Resume")
		d.await(started.ID, task.Cancelled)
	})
}

func TestReplyingToACardFollowsUpInRichText(t *testing.T) {
	p := onlyPhone(t, "feishu")
	d := newDesk(func(t turn) error { return t.write("prompt.txt", t.Prompt+"\n") }, p)
	p.say("Write down the prompt")
	review := p.await("Ready to review")
	piece := func(tag, text, href string) map[string]any {
		return map[string]any{"tag": tag, "text": text, "href": href}
	}
	p.feishu.Deliver(feishumock.Incoming(feishumock.Owner, "post",
		map[string]any{"content": [][]any{{piece("text", "1. see ", ""), piece("a", "the spec", "http://127.0.0.1/spec")}, {piece("text", "2. thanks", "")}}},
		map[string]any{"parent_id": review.buttons[0].Message}))
	p.await("+1. see the spec (http://127.0.0.1/spec)\n+2. thanks")
	require.Len(t, d.tasks(), 1)
}

func TestAPlanIsOneTaskWithOneReview(t *testing.T) {
	p := onlyPhone(t, "feishu")
	d := newDesk(func(t turn) error {
		name := map[bool]string{true: "left", false: "right"}[strings.Contains(t.Prompt, "Write left")]
		if _, err := t.ask("deploy " + name); err != nil {
			return err
		}
		return t.write(name+".txt", name+"\n")
	}, p)
	plan, err := d.service.SubmitPlan(t.Context(), d.caller(), router.PlanSubmission{
		Submission: router.Submission{Text: "leaves:\n  - {id: a, prompt: Write left}\n  - {id: b, prompt: Write right}\n"},
	})
	require.NoError(t, err)
	for answered := range 2 {
		d.Until("the next request", func() bool { return len(p.matching("deploy ")) > answered && len(p.matching("Run this command?")) == 1 })
		p.choose(p.await("Run this command?"), "Allow", "")
	}
	p.choose(p.await("Ready to review", "2 of 2 steps done", "+left", "+right"), "Land", "")
	p.await("Landed on main")
	require.Len(t, p.matching(string(plan.ID)[:6]), 3, "two requests, and the plan's own card")
}

func TestAStoppedTaskCanBeResumedFromTheSameCardAgain(t *testing.T) {
	p := onlyPhone(t, "feishu")
	newDesk(func(t turn) error { <-t.ctx.Done(); return t.ctx.Err() }, p)
	p.say("Work until you are stopped")
	for range 2 {
		p.choose(p.await("Running", "Cancel"), "Cancel", "")
		p.choose(p.await("Stopped", "Resume"), "Resume", "")
	}
	p.await("Running")
	require.Len(t, p.matching("Work until"), 1, "one card, updated in place")
}

func TestAnOldCardNeitherDiscardsAFollowUpNorUndoesALanding(t *testing.T) {
	p := onlyPhone(t, "wechat")
	finish := make(chan struct{})
	d := newDesk(func(t turn) error {
		if strings.Contains(t.Prompt, "look again") {
			select {
			case <-finish:
			case <-t.ctx.Done():
			}
		}
		return t.write("note.txt", "note\n")
	}, p)
	p.say("Write a note for the team")
	first := p.await("Ready to review")
	id := d.tasks()[0].ID
	p.choose(first, "Reply", "look again")
	d.await(id, task.Running)
	p.refused(first, "Discard", "The work has changed")
	close(finish)
	d.await(id, task.Review)

	p.choose(first, "Discard", "")
	discarded := p.await("Discarded")
	p.choose(discarded, "Undo", "")
	d.await(id, task.Review)
	p.choose(first, "Land", "")
	d.await(id, task.Landed)
	p.refused(discarded, "Undo", "The work has changed")
	require.FileExists(t, d.Path("note.txt"))
}
