package phone

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/bridges/chat"
	"troika/bridges/feishu"
	"troika/bridges/wechat"
	"troika/credentials/environ"
	"troika/e2e/rig"
	"troika/router"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/run"
	"troika/router/task"
)

// turn is one prompt to a script.
type turn struct {
	run.Request
	ctx  context.Context
	host run.Host
}

func (t turn) ask(command string) (approval.Answer, error) {
	return t.host.Ask(t.ctx, approval.Request{Kind: approval.Command, Tool: "Bash", Detail: command})
}

func (t turn) write(name, content string) error {
	return os.WriteFile(filepath.Join(t.Tree, name), []byte(content), 0o644)
}

// script is a harness that is a function, so that a story can ask at any rate and see each answer.
type script func(turn) error

func (script) Profile() run.Profile {
	return run.Profile{Name: "scripted", Title: "Scripted", Vendor: "local", Models: []string{"m"}, Abilities: run.Abilities{Approvals: true, Resume: true}}
}

func (script) Probe(context.Context, run.Launcher) run.Health { return run.Health{} }

func (s script) Run(ctx context.Context, request run.Request, host run.Host) (run.Result, error) {
	host.Remember("conversation")
	return run.Result{Answer: "Do the work"}, s(turn{request, ctx, host})
}

// desk is the router and the hub in this process, with the services' pace lifted.
type desk struct {
	*rig.World
	t       *testing.T
	harness script
	phones  []*phone
	// present is when the user was last at the window, in Unix milliseconds.
	present atomic.Int64

	service *router.Service
	hub     *chat.Hub
	stopHub func()
}

func newDesk(harness script, phones ...*phone) *desk {
	d := &desk{World: phones[0].w, t: phones[0].t, harness: harness, phones: phones}
	d.Env = d.Env.With(secrets...).With("USER=ana")
	for _, p := range phones {
		if p.feishu != nil {
			p.feishu.PerSecond = math.MaxInt
		} else {
			p.wechat.PerSecond = math.MaxInt
		}
	}
	d.configure("")
	d.open()
	d.t.Cleanup(d.close)
	return d
}

func (d *desk) configure(more string) {
	var channels strings.Builder
	for _, p := range d.phones {
		channels.WriteString(p.channel())
	}
	d.Config(fmt.Sprintf("%s%s\nconcurrency: 20\nchannels:\n%s", credentials, more, &channels))
	if d.hub != nil {
		d.hub.Notice(d.caller())
	}
}

func (d *desk) caller() router.Caller {
	return router.Caller{Env: d.Env, Dir: d.Repo, Who: "ana", Via: "window"}
}

func (d *desk) open() {
	var err error
	d.service, err = router.Open(router.Options{
		ConfigFile: filepath.Join(d.TroikaHome, "config.yaml"), Data: d.TroikaHome,
		Catalog: router.Catalog{
			Harnesses: func(*config.Config, environ.Env) ([]run.Harness, error) { return []run.Harness{d.harness}, nil },
			Logins:    func(environ.Env) []string { return nil },
		},
		Classifier: func(context.Context, *config.Config, environ.Env) router.Classify { return nil },
		KeepAwake:  func() func() { return func() {} },
		Online:     func() bool { return true },
	})
	require.NoError(d.t, err)
	require.NoError(d.t, d.service.Recover(context.Background(), d.caller()))
	d.startHub()
}

func (d *desk) startHub() {
	providers := []chat.Provider{feishu.Provider(), wechat.Provider()}
	for i := range providers {
		providers[i].Gap = time.Millisecond
	}
	ctx, stop := context.WithCancel(context.Background())
	hub := chat.Start(ctx, chat.Options{
		Service: d.service, ConfigFile: filepath.Join(d.TroikaHome, "config.yaml"), Providers: providers,
		LoginEnv: func() environ.Env { return d.Env },
		Present:  func() time.Time { return time.UnixMilli(d.present.Load()) },
	})
	hub.Notice(d.caller())
	d.hub, d.stopHub = hub, sync.OnceFunc(func() { stop(); hub.Wait() })
}

func (d *desk) close() {
	d.stopHub()
	require.NoError(d.t, d.service.Close())
}

func (d *desk) submit(text string) task.ID {
	sent, err := d.service.Submit(d.t.Context(), d.caller(), router.Submission{Text: text})
	require.NoError(d.t, err)
	return sent.ID
}

func (d *desk) tasks() []task.Row {
	listing, err := d.service.List(d.t.Context(), d.caller(), router.ListRequest{All: true})
	require.NoError(d.t, err)
	return listing.Tasks
}

func (d *desk) await(id task.ID, state task.State) (shown task.Task) {
	d.t.Helper()
	d.Until(fmt.Sprintf("task %s to be %s", id, state), func() bool {
		shown, _ = d.service.Show(d.t.Context(), d.caller(), router.Ref{ID: string(id)})
		return shown.State == state
	})
	return shown
}

func (d *desk) awaitStatus(p *phone, what string, holds func(chat.Status) bool) {
	d.t.Helper()
	d.Until(what, func() bool {
		chats, err := d.hub.Chats(d.t.Context(), d.caller(), chat.ChatsRequest{})
		return err == nil && holds(chats.Of(p.name))
	})
}

// greet has the owner write, which lets a WeChat bot send and shows that all before it was handled.
func (p *phone) greet() {
	const help = "Send a message to start a task"
	before := len(p.matching(help))
	p.say("help")
	p.w.Until("the help", func() bool { return len(p.matching(help)) > before })
}

// asksOnce is a harness that asks for one command, and writes down the answer.
func asksOnce(command string) script {
	return func(t turn) error {
		answer, err := t.ask(command)
		if err != nil {
			return err
		}
		return t.write("answer.txt", fmt.Sprintf("allowed=%v %s\n", answer.Allow, answer.Text))
	}
}
