package phone

import (
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/bridges/chat"
	"troika/bridges/feishu/openapi"
	"troika/e2e/feishumock"
	"troika/router"
	"troika/router/task"
)

func TestThePhoneIsQuietUntilTheUserLeaves(t *testing.T) {
	p := onlyPhone(t, "feishu")
	d := newDesk(func(t turn) error { return asksOnce("deploy " + t.Title)(t) }, p)
	d.present.Store(time.Now().Add(time.Hour).UnixMilli())
	answered, left := d.submit("answered"), d.submit("left")
	d.await(answered, task.Waiting)
	d.await(left, task.Waiting)
	require.True(t, d.hub.Diagnose(t.Context(), true)[0].OK)
	require.Len(t, p.screens(), 1, "a request would have gone before the doctor's message")

	_, err := d.service.Cancel(t.Context(), d.caller(), router.Ref{ID: string(answered)})
	require.NoError(t, err)
	require.True(t, d.hub.Diagnose(t.Context(), true)[0].OK) // after a send, the tasks are read afresh
	d.present.Store(time.Now().Add(300*time.Millisecond - chat.QuietFor).UnixMilli())
	d.hub.Wake()
	p.await("deploy left")
	require.Empty(t, p.matching("answered"))
}

func TestTheOutboxOutlastsFailuresAndARestart(t *testing.T) {
	p := onlyPhone(t, "feishu")
	d := newDesk(asksOnce("deploy now"), p)
	p.feishu.Refuse(func(feishumock.Message) int { return openapi.Muted })
	d.submit("Ship it")
	d.awaitStatus(p, "the failure to show", func(s chat.Status) bool {
		return s.Undelivered == 1 && strings.Contains(s.Failure, "let the bot message you")
	})
	require.False(t, d.hub.Diagnose(t.Context(), false)[0].OK)

	d.stopHub()
	p.feishu.Refuse(nil)
	p.feishu.LoseAnswers(2)
	d.startHub()
	request := p.await("deploy now")
	d.awaitStatus(p, "the failure to clear", func(s chat.Status) bool { return s.Undelivered == 0 && s.Failure == "" && s.State == chat.Connected })
	p.greet()
	require.Len(t, p.matching("deploy now"), 1, "a send whose answer was lost is not repeated")

	before, _ := p.feishu.Connections()
	d.hub.Wake()
	d.Until("a new connection", func() bool { count, open := p.feishu.Connections(); return open && count > before })
	p.feishu.RevokeToken()
	p.choose(request, "Allow", "")
	p.await("Ready to review")
}

func TestACardThatIsRefusedGoesBareAndCannotApprove(t *testing.T) {
	p := onlyPhone(t, "feishu")
	d := newDesk(asksOnce("mail ana@example.com"), p)
	p.feishu.Refuse(func(m feishumock.Message) int {
		return map[bool]int{true: openapi.PrivateContent}[strings.Contains(m.Content, "@example.com")]
	})
	d.submit("Ship it")
	bare := p.await("refused this card's content")
	require.Len(t, bare.buttons, 1)
	d.awaitStatus(p, "the failure to show", func(s chat.Status) bool { return strings.Contains(s.Failure, "230028") })
	p.say("1") // what Allow would have been
	p.await("No card offers 1")
	p.choose(bare, "Deny", "")
	p.await("+allowed=false")
}

func TestWeChatIsRationedAndHoldsTheRest(t *testing.T) {
	p := onlyPhone(t, "wechat")
	d := newDesk(func(t turn) error {
		if strings.HasPrefix(t.Title, "Review") {
			return t.write("a.txt", "a\n")
		}
		_, err := t.ask("deploy " + t.Title)
		return err
	}, p)
	p.greet()
	ask := func(n int) string {
		title := fmt.Sprint("number ", n)
		d.await(d.submit(title), task.Waiting)
		return "deploy " + title
	}
	for n := range 4 {
		p.await(ask(n))
	}
	d.await(d.submit("Review me"), task.Review)
	d.awaitStatus(p, "the last messages to be kept for requests", func(s chat.Status) bool { return s.Held && s.Undelivered == 1 })
	for n := 4; n < 7; n++ {
		p.await(ask(n))
	}
	p.await("Review me") // it went along with a request
	p.await("nothing more until you write")
	d.await(d.submit("Review later"), task.Review)
	held := ask(7)
	d.awaitStatus(p, "both to be held", func(s chat.Status) bool { return s.Held && s.Undelivered == 2 })

	d.stopHub()
	d.startHub()
	p.say("list")
	p.await("Ready to review · Review later", "+a")
	require.Zero(t, p.wechat.Throttled())
	merged := p.wechat.Sent()[8]
	require.Contains(t, merged, held)
	require.Less(t, strings.Index(merged, held), strings.Index(merged, "Review later"), "requests come first")
}

func TestWeChatsRefusalsAndSilentLossesAreMadeGood(t *testing.T) {
	p := onlyPhone(t, "wechat")
	d := newDesk(func(t turn) error { return asksOnce("deploy " + t.Title)(t) }, p)
	p.greet()
	p.wechat.Exhaust()
	id := d.submit("refused")
	d.awaitStatus(p, "the request to be held", func(s chat.Status) bool { return s.Held })
	p.say("1") // what Allow would have been
	p.await("No card offers 1")
	p.await("deploy refused")
	d.await(id, task.Waiting)
	require.Equal(t, 1, p.wechat.Throttled(), "it is not tried again until the owner writes")

	p.wechat.Swallow(1)
	d.submit("swallowed")
	d.awaitStatus(p, "the loss to show", func(s chat.Status) bool { return strings.Contains(s.Failure, "not confirmed") })
	p.say("list")
	p.await("deploy swallowed")
}

func TestTheProxySettingApplies(t *testing.T) {
	p := onlyPhone(t, "wechat")
	mock, err := url.Parse(p.wechat.URL)
	require.NoError(t, err)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(mock))
	t.Cleanup(proxy.Close)
	p.wechat.URL = "http://wechat.invalid" // a name that only the proxy can take
	d := newDesk(asksOnce("deploy now"), p)
	d.awaitStatus(p, "the connection to fail", func(s chat.Status) bool { return s.State == chat.Failing })
	d.configure("proxy: " + proxy.URL)
	p.greet()
}
