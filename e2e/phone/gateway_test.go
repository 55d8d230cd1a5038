package phone

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// behindGateway puts a server of the story's own in front of a phone's service.
func (p *phone) behindGateway(serve func(w http.ResponseWriter, r *http.Request, service http.Handler)) {
	var address *string
	if p.feishu != nil {
		address = &p.feishu.URL
	} else {
		address = &p.wechat.URL
	}
	root, err := url.Parse(*address)
	require.NoError(p.t, err)
	service := httputil.NewSingleHostReverseProxy(root)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, service) }))
	p.t.Cleanup(gateway.Close)
	*address = gateway.URL
}

func TestACardThatArrivedDespiteAGatewayErrorStillWorks(t *testing.T) {
	eachChat(t, func(t *testing.T, p *phone) {
		var failing atomic.Bool
		p.behindGateway(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
			if (strings.HasSuffix(r.URL.Path, "/messages") || strings.HasSuffix(r.URL.Path, "/sendmessage")) && failing.Swap(false) {
				service.ServeHTTP(httptest.NewRecorder(), r)
				w.WriteHeader(http.StatusGatewayTimeout)
				return
			}
			service.ServeHTTP(w, r)
		})
		d := newDesk(asksOnce("deploy now"), p)
		p.greet()
		failing.Store(true)
		d.submit("Ship it")
		p.await("deploy now")
		p.greet() // it goes after the request's second try
		p.choose(p.matching("deploy now")[0], "Allow", "")
		p.await("+allowed=true")
	})
}

func TestAnEditIsRepeatedAfterAnInternalError(t *testing.T) {
	p := onlyPhone(t, "feishu")
	var failed atomic.Bool
	p.behindGateway(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if r.Method == http.MethodPatch && !failed.Swap(true) {
			http.Error(w, `{"code": 1500, "msg": "internal error"}`, http.StatusInternalServerError)
			return
		}
		service.ServeHTTP(w, r)
	})
	newDesk(asksOnce("deploy now"), p).submit("Ship it")
	p.choose(p.await("deploy now"), "Allow", "")
	require.Empty(t, p.await("Allowed by", "deploy now").buttons)
}

func TestATaskLandsWhereEditsAndFilesAreNotServed(t *testing.T) {
	p := onlyPhone(t, "feishu")
	p.behindGateway(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if r.Method == http.MethodPatch || strings.HasSuffix(r.URL.Path, "/files") {
			service = http.NotFoundHandler()
		}
		service.ServeHTTP(w, r)
	})
	long := fmt.Sprintln(strings.Repeat("filler line\n", 400))
	d := newDesk(func(t turn) error { return t.write("long.txt", long) }, p)
	p.say("Write something long")
	p.choose(p.await("Ready to review", "Next page"), "Land", "")
	p.await("Landed on main")
	p.greet()
	require.Len(t, p.matching("Landed on main"), 1)
	require.Equal(t, long, d.Read("long.txt"))
}
