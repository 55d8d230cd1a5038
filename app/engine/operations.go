package engine

import (
	"context"
	"os"
	"time"

	"troika/app/api"
	"troika/bridges/host"
	"troika/credentials"
	"troika/router"
	"troika/router/task"
)

// operations binds each operation of the API to what performs it.
func (e *engine) operations() *api.Server {
	server, s := api.NewServer(e.token, e.loginEnv), e.service

	api.Handle(server, api.Submit, s.Submit)
	api.Handle(server, api.SubmitPlan, s.SubmitPlan)
	api.Handle(server, api.Route, s.Route)
	api.Handle(server, api.List, s.List)
	api.Handle(server, api.Show, s.Show)
	api.Handle(server, api.Wait, s.Wait)
	api.Handle(server, api.Events, s.Events)
	api.Handle(server, api.Watch, s.Watch)
	api.Handle(server, api.Changes, s.Changes)
	api.Handle(server, api.Contents, s.Contents)
	api.Handle(server, api.Blob, s.Blob)
	api.HandleStream(server, api.Patch, s.Patch)

	api.Handle(server, api.Answer, s.Answer)
	api.Handle(server, api.Reply, s.Reply)
	api.Handle(server, api.Cancel, s.Cancel)
	api.Handle(server, api.Resume, s.Resume)
	api.Handle(server, api.Retry, s.Retry)
	api.Handle(server, api.Resolve, s.Resolve)
	api.Handle(server, api.SteerLeaf, s.SteerLeaf)
	api.Handle(server, api.Rewind, s.Rewind)
	api.Handle(server, api.Choose, s.Choose)
	api.Handle(server, api.Land, s.Land)
	api.Handle(server, api.PullRequest, s.PullRequest)
	api.Handle(server, api.Discard, s.Discard)
	api.Handle(server, api.Undo, s.Undo)
	api.Handle(server, api.TakeOver, s.TakeOver)
	api.Handle(server, api.Open, e.open)

	api.Handle(server, api.Repositories, s.Repositories)
	api.Handle(server, api.Repository, s.Repository)
	api.Handle(server, api.Files, s.Files)
	api.Handle(server, api.Trust, s.Trust)
	api.Handle(server, api.Init, s.Init)
	api.Handle(server, api.Settings, s.Settings)
	api.Handle(server, api.Configure, s.Configure)
	api.Handle(server, api.Doctor, e.doctor)
	api.Handle(server, api.Stats, s.Stats)
	api.Handle(server, api.Forget, s.Forget)
	api.Handle(server, api.Collect, s.Collect)
	api.Handle(server, api.SetUpOutside, s.SetUpOutside)
	api.Handle(server, api.OutsideStopped, s.OutsideStopped)
	api.HandleStream(server, api.History, s.History)

	toolboxOperations(server, s)

	server.Called = e.chats.Notice
	api.Handle(server, api.Chats, e.chats.Chats)
	api.Handle(server, api.Pair, e.chats.Pair)
	api.Handle(server, api.Unpair, e.chats.Unpair)

	api.Handle(server, api.Status, func(context.Context, router.Caller, api.None) (api.EngineStatus, error) { return e.status(), nil })
	api.Handle(server, api.Stop, e.stop)
	api.Handle(server, api.Presence, e.presence)
	api.Handle(server, api.Autostart, autostart)
	api.Handle(server, api.Secrets, secretNames[api.None](nil))
	api.Handle(server, api.SetSecret, secretNames(func(secret api.Secret) error { return credentials.Set(secret.Name, secret.Value) }))
	api.Handle(server, api.DeleteSecret, secretNames(func(secret api.Secret) error { return credentials.Delete(secret.Name) }))
	return server
}

func (e *engine) status() api.EngineStatus {
	return api.EngineStatus{PID: os.Getpid(), Version: api.Version, Live: e.service.Live(), Data: e.home.Data}
}

func (e *engine) stop(_ context.Context, _ router.Caller, request api.StopRequest) (api.EngineStatus, error) {
	status := e.status()
	if request.IfIdle && status.Live > 0 {
		return status, router.Errorf(router.Refused, "the engine has %d live tasks", status.Live)
	}
	// With the contact gone, the next client starts a new engine and does not join this one.
	e.withdraw()
	e.quit()
	return status, nil
}

func (e *engine) presence(context.Context, router.Caller, api.None) (api.None, error) {
	e.present.Store(time.Now().UnixMilli())
	return api.None{}, nil
}

func (e *engine) open(ctx context.Context, caller router.Caller, ref router.Ref) (task.Task, error) {
	opened, err := e.service.TakeOver(ctx, caller, ref)
	if err != nil {
		return opened, err
	}
	return opened, host.Edit(context.WithoutCancel(ctx), caller.Env, opened.Worktree)
}

// secretNames serves an operation that changes the keyring, unless change is nil, and lists it.
func secretNames[Params any](change func(Params) error) func(context.Context, router.Caller, Params) ([]string, error) {
	return func(_ context.Context, _ router.Caller, params Params) ([]string, error) {
		if change != nil {
			if err := change(params); err != nil {
				return nil, err
			}
		}
		names, err := credentials.Names()
		return append([]string{}, names...), err
	}
}
