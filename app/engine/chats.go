package engine

import (
	"context"
	"fmt"
	"time"

	"troika/bridges/chat"
	"troika/bridges/feishu"
	"troika/bridges/wechat"
	"troika/router"
)

func (e *engine) startChats(ctx context.Context) *chat.Hub {
	return chat.Start(ctx, chat.Options{
		Service: e.service, ConfigFile: e.home.ConfigFile, LoginEnv: e.loginEnv,
		Providers: []chat.Provider{feishu.Provider(), wechat.Provider()},
		Present:   func() time.Time { return time.UnixMilli(e.present.Load()) },
	})
}

// doctor adds the paired chats to the router's diagnosis.
func (e *engine) doctor(ctx context.Context, caller router.Caller, request router.DoctorRequest) (router.Diagnosis, error) {
	found, err := e.service.Doctor(ctx, caller, request)
	if err != nil {
		return found, err
	}
	found.Channels = e.chats.Diagnose(ctx, request.Live && request.Adapter == "")
	for _, trial := range found.Channels {
		// A task can run without its chat, so only a failed live trial counts against the whole.
		if !trial.OK && request.Live {
			found.OK, found.Problems = false, append(found.Problems, fmt.Sprintf("%s failed its round trip: %s", trial.Name, trial.Detail))
		}
	}
	return found, nil
}
