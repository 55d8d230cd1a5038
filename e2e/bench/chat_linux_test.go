package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/e2e/feishumock"
	"troika/e2e/rig"
	"troika/e2e/wechatmock"
	"troika/router/task"
)

// owner has both chats paired with the real engine, at the services' real pace, and works from Feishu.
type owner struct {
	*rig.World
	b      *testing.B
	feishu *feishumock.Server
	wechat *wechatmock.Server
}

// pairChats gives the world a harness that runs script.
func pairChats(b *testing.B, w *rig.World, script string) owner {
	o := owner{w, b, feishumock.Start(b), wechatmock.Start(b)}
	w.Config(fmt.Sprintf(`concurrency: 64
adapters: {mine: {kind: cli-stdin, bin: sh, args: [-c, %q]}}
channels:
  feishu: {app_id: %s, app_secret: %s, owner: %s, base_url: %q}
  wechat: {token: %s, owner: %s, base_url: %q}`,
		script, feishumock.AppID, feishumock.AppSecret, feishumock.Owner, o.feishu.URL, wechatmock.Token, wechatmock.Owner, o.wechat.URL))
	w.Troika("ls")
	o.wechat.Say(wechatmock.Owner, "help")
	o.say("repo " + w.Repo)
	o.await(1, "The next task runs in")
	return o
}

func (o owner) say(text string) { o.feishu.Deliver(feishumock.Text(feishumock.Owner, text)) }

// await returns the newest card with this text, once there are count of them. It looks more often than Until does.
func (o owner) await(count int, text string) feishumock.Message {
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		found := slices.DeleteFunc(o.feishu.Messages(), func(m feishumock.Message) bool { return !strings.Contains(m.Content, text) })
		if len(found) >= count {
			return found[len(found)-1]
		}
		require.Less(o.b, time.Since(began), 3*rig.Patience, "waiting for %q", text)
	}
}

// loop sends tasks, asks for the list while the first review is on its way, and lands the last.
func (o owner) loop(tasks int) (review, list, land time.Duration) {
	var card feishumock.Message
	review = timed(func() {
		for range tasks {
			o.say("Do the work that the script does")
		}
		o.Until("the first review", func() bool {
			var rows []task.Row
			o.JSON(&rows, "ls")
			return slices.ContainsFunc(rows, func(row task.Row) bool { return row.State == task.Review })
		})
		list = timed(func() { o.say("list"); o.await(1, `"Tasks"`) })
		card = o.await(tasks, "Commit message")
	})
	buttons := card.Buttons()
	tap := feishumock.Click(feishumock.Owner, buttons[slices.IndexFunc(buttons, func(b feishumock.Button) bool { return b.Label == "Land" })], "")
	land = timed(func() { o.feishu.Deliver(tap); o.await(1, "Landed on") })
	require.Zero(o.b, o.feishu.Throttled()+o.wechat.Throttled())
	return review, list, land
}

// BenchmarkChat takes each kind of large input, and a tenth of it, from a message to
// its review card and its landing. No call may break a service's limit.
func BenchmarkChat(b *testing.B) {
	const small = "touch {{RUN_ID}}"
	running := func(script string) func(*testing.B, int) (owner, int) {
		return func(b *testing.B, size int) (owner, int) {
			return pairChats(b, rig.NewWorld(b), fmt.Sprintf(script, size)), 1
		}
	}
	for _, input := range []struct {
		name    string
		size    int
		prepare func(b *testing.B, size int) (o owner, tasks int)
	}{
		{"past-tasks", 100_000, func(b *testing.B, size int) (owner, int) { return pairChats(b, withPastTasks(b, size), small), 1 }},
		{"log-MB", 100, running("yes a line of a harness that has a great deal to say | head -c %dM; echo; echo x >> README.md")},
		{"text-MB", 100, running("yes a line of a file that has a great deal to say | head -c %dM > big.txt")},
		{"binary-MB", 500, running("head -c %dM /dev/urandom > big.bin")},
		{"changed-files", 20_000, running("for a in $(seq 100 100 %d); do mkdir $a; for b in $(seq 100); do echo $a $b > $a/$b; done; done")},
		{"tasks-at-once", 64, func(b *testing.B, size int) (owner, int) { return pairChats(b, rig.NewWorld(b), small), size }},
	} {
		b.Run(fmt.Sprint(input.size, "-", input.name), func(b *testing.B) {
			measure := func(size int, prefix string) time.Duration {
				o, tasks := input.prepare(b, size)
				defer o.Troika("stop")
				review, list, land := o.loop(tasks)
				b.ReportMetric(review.Seconds(), prefix+"review-s")
				b.ReportMetric(list.Seconds(), prefix+"list-s")
				b.ReportMetric(land.Seconds(), prefix+"land-s")
				b.ReportMetric(engineMiB(o.World, o.EnginePID(), "VmHWM"), prefix+"peak-MiB")
				return review + land
			}
			tenth := measure(input.size/10, "tenth-")
			reportRatio(b, float64(input.size)/float64(input.size/10), measure(input.size, "").Seconds()/tenth.Seconds())
		})
	}
}
