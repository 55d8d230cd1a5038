package phone

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestThePartsOfALongCardKeepWeChatsPace(t *testing.T) {
	p := onlyPhone(t, "wechat")
	sends := make(chan time.Time, 10)
	p.behindGateway(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/sendmessage") {
			sends <- time.Now()
		}
		service.ServeHTTP(w, r)
	})
	d := newDesk(func(t turn) error { return t.write("wide.txt", strings.Repeat(strings.Repeat("😀", 80)+"\n", 100)) }, p)
	d.configure("checks: [" + strings.Repeat("'echo "+strings.Repeat("😀", 150)+"',", 3) + "]")
	p.greet()
	<-sends
	d.submit("Write something wide")
	p.await("Next page")
	require.Len(t, sends, 2)
	first, second := <-sends, <-sends
	require.Greater(t, second.Sub(first), time.Second)
}

func TestAFileThatNeverGetsThroughDoesNotHoldUpItsCard(t *testing.T) {
	p := onlyPhone(t, "feishu")
	var tries atomic.Int32
	p.behindGateway(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/files") {
			tries.Add(1)
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		service.ServeHTTP(w, r)
	})
	newDesk(func(t turn) error { return t.write("long.txt", strings.Repeat("filler line\n", 400)) }, p).submit("Write something long")
	p.await("Ready to review", "Next page")
	require.Greater(t, tries.Load(), int32(1))
}

func TestADiffPastTheLimitSaysSoAndStillLands(t *testing.T) {
	eachChat(t, func(t *testing.T, p *phone) {
		long := strings.Repeat(fmt.Sprintln(strings.Repeat("长", 300)), 3000)
		d := newDesk(func(t turn) error { return t.write("long.txt", long) }, p)
		p.say("Write something very long")
		p.choose(p.await("Ready to review", "(+3000 −0)", "Read the rest at your desk"), "Land", "")
		p.await("Landed on main")
		require.Len(t, d.Read("long.txt"), len(long))
	})
}
