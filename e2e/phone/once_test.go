package phone

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/e2e/feishumock"
	"troika/e2e/rig"
	"troika/router"
	"troika/router/task"
)

const (
	askingTasks = 10
	asksPerTask = 100
)

// ledger is what the harnesses were really told.
type ledger struct {
	mu       sync.Mutex
	answered map[string]int
	// verdicts holds every answer to each command, in whichever request it was asked.
	verdicts map[string][]bool
}

func (l *ledger) next(title string) (command string, more bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return fmt.Sprintf("deploy %s-%d", title, l.answered[title]), l.answered[title] < asksPerTask
}

func (l *ledger) harness(t turn) error {
	for command, more := l.next(t.Title); more; command, more = l.next(t.Title) {
		answer, err := t.ask(command)
		if err != nil {
			return err
		}
		l.mu.Lock()
		l.answered[t.Title]++
		l.verdicts[command] = append(l.verdicts[command], answer.Allow)
		l.mu.Unlock()
	}
	return nil
}

func (l *ledger) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.verdicts)
}

// toAllow is the owner's mind. Neighbours differ, so an answer that slips onto the next request shows.
func toAllow(command string) bool { return command[len(command)-1]%2 == 0 }

// storm is an owner who answers in both chats, through every kind of trouble.
type storm struct {
	*desk
	lark, weixin *phone
	random       *rand.Rand
	// read counts the messages looked at in each chat. pending are the answers not yet sent, and past those sent.
	larkRead, weixinRead int
	pending, past        []func()
}

var asked = regexp.MustCompile(`(?s)Run this command\?.*(deploy t\d+-\d+)|(deploy t\d+-\d+).*Run this command\?`)

func (s *storm) consider(card screen, p *phone) {
	match := asked.FindStringSubmatch(card.text)
	if match == nil {
		return
	}
	label := map[bool]string{true: "Allow", false: "Deny"}[toAllow(match[1]+match[2])]
	switch {
	case p == s.weixin:
		s.pending = append(s.pending, func() { p.choose(card, label, "") })
	case s.random.IntN(2) == 0:
		typed := feishumock.Text(feishumock.Owner, card.numbers[label])
		s.pending = append(s.pending, func() { p.feishu.Deliver(typed) })
	default:
		// A tap that is lost stays lost; the same request is then answered in the other chat.
		tap := feishumock.Click(feishumock.Owner, card.button(s.t, label), "")
		s.pending = append(s.pending, func() { p.feishu.Deliver(tap) })
	}
}

func (s *storm) look() {
	cards, texts := s.lark.feishu.Messages()[s.larkRead:], s.weixin.wechat.Sent()[s.weixinRead:]
	s.larkRead, s.weixinRead = s.larkRead+len(cards), s.weixinRead+len(texts)
	for _, message := range cards {
		s.consider(cardScreen(message), s.lark)
	}
	for _, text := range texts {
		for _, card := range textScreens(text) {
			s.consider(card, s.weixin)
		}
	}
}

// answer sends the pending answers out of order, with some of the past among them.
func (s *storm) answer() {
	batch := s.pending
	s.past, s.pending = append(s.past, batch...), nil
	for range len(batch)/3 + 1 {
		batch = append(batch, s.past[max(len(s.past)-1-s.random.IntN(60), 0)])
	}
	s.random.Shuffle(len(batch), func(i, j int) { batch[i], batch[j] = batch[j], batch[i] })
	var sending sync.WaitGroup
	for _, send := range batch {
		sending.Go(send)
	}
	defer sending.Wait()
	switch s.random.IntN(16) {
	case 0:
		s.lark.feishu.Drop()
	case 1:
		s.weixin.wechat.Drop()
	case 2:
		s.weixin.wechat.Replay(10)
	case 3:
		s.lark.feishu.LoseAnswers(1)
	case 4:
		s.stopHub()
		s.startHub()
	}
}

// restart stops the router too, which withdraws every request, and has the tasks ask again.
func (s *storm) restart() {
	s.close()
	s.open()
	for _, row := range s.tasks() {
		if row.State == task.Interrupted {
			_, err := s.service.Resume(s.t.Context(), s.caller(), router.Order{Ref: router.Ref{ID: string(row.ID)}})
			require.NoError(s.t, err)
		}
	}
}

func TestAThousandApprovalsEachTakeEffectOnce(t *testing.T) {
	lark := onlyPhone(t, "feishu")
	weixin := newPhone(t, lark.w, "wechat")
	told := &ledger{answered: map[string]int{}, verdicts: map[string][]bool{}}
	s := &storm{desk: newDesk(told.harness, lark, weixin), lark: lark, weixin: weixin, random: rand.New(rand.NewPCG(7, 7))}
	weixin.greet()
	for n := range askingTasks {
		s.submit(fmt.Sprint("t", n))
	}
	nextRestart, progressed, nudged, size := 250, time.Now(), time.Now(), 0
	for size < askingTasks*asksPerTask {
		if now := told.size(); now > size {
			size, progressed = now, time.Now()
		}
		require.Less(t, time.Since(progressed), rig.Patience, "stuck at %d", size)
		if s.look(); len(s.pending) > 0 {
			s.answer()
		} else if time.Sleep(5 * time.Millisecond); time.Since(progressed) > time.Second && time.Since(nudged) > time.Second {
			weixin.say("list") // as a held chat tells its owner to
			nudged = time.Now()
		}
		if size >= nextRestart && size < askingTasks*asksPerTask-askingTasks {
			s.restart()
			nextRestart += 250
		}
	}

	for command, verdicts := range told.verdicts {
		require.Equal(t, []bool{toAllow(command)}, verdicts, command)
	}
	require.Len(t, s.tasks(), askingTasks, "no stray answer became a task")
	answers, by := map[string]int{}, map[string]int{}
	for _, row := range s.tasks() {
		s.await(row.ID, task.Answered)
		for event, err := range s.service.Store().Events(row.ID) {
			require.NoError(t, err)
			if event.Kind == task.EventAnswered {
				answers[event.Call]++
				by[event.By]++
				require.Equal(t, 1, answers[event.Call], "request %s", event.Call)
			}
		}
	}
	require.Len(t, by, 2, "both chats won some")
	t.Log(by)
}
