// Package bot hands a task to a program that is reached by a message: through a
// webhook, or in Feishu. The router then waits for the artifact files.
package bot

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"troika/router/run"
)

// answerLimit bounds one request.
const answerLimit = 30 * time.Second

// client goes through the sender's proxy. It follows no redirect, which would
// take the task and its secrets to an address that the user never named.
func client(request run.Request) *http.Client {
	return &http.Client{
		// A kept connection that turns out dead would leave it unclear whether a message went.
		Transport:     &http.Transport{Proxy: request.Env.Proxy, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       answerLimit,
	}
}

// traced returns a context, and whether a request made with it may have reached its server.
func traced(ctx context.Context) (_ context.Context, written func() bool) {
	var wrote atomic.Bool
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { wrote.Store(true) }}), wrote.Load
}
