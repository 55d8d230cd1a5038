// Package phone plays the owner of each chat, through the real SDK and clients, against the mocks.
package phone

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/feishumock"
	"troika/e2e/rig"
	"troika/e2e/wechatmock"
)

func TestMain(m *testing.M) { rig.Main(m, "claude") }

// screen is one card as the owner sees it.
type screen struct {
	text string
	// numbers maps each choice's label to what would be typed for it.
	numbers map[string]string
	buttons []feishumock.Button
}

// phone is the owner's side of one chat. Only one of its servers is set.
type phone struct {
	t      *testing.T
	w      *rig.World
	name   string
	feishu *feishumock.Server
	wechat *wechatmock.Server
}

// eachChat plays a story once in each chat.
func eachChat(t *testing.T, story func(t *testing.T, p *phone)) {
	t.Parallel()
	for _, name := range []string{"feishu", "wechat"} {
		t.Run(name, func(t *testing.T) { story(t, onlyPhone(t, name)) })
	}
}

func onlyPhone(t *testing.T, name string) *phone {
	t.Parallel()
	return newPhone(t, rig.NewWorld(t), name)
}

func newPhone(t *testing.T, w *rig.World, name string) *phone {
	p := &phone{t: t, w: w, name: name}
	if name == "feishu" {
		p.feishu = feishumock.Start(t)
	} else {
		p.wechat = wechatmock.Start(t)
	}
	t.Cleanup(func() {
		if t.Failed() || testing.Verbose() {
			screens := p.screens()
			for _, s := range screens[max(len(screens)-12, 0):] {
				t.Logf("%s shows:\n%.1500s", name, s.text)
			}
		}
	})
	return p
}

// secrets and credentials give every phone's secret through the environment.
var secrets = []string{"FEISHU_SECRET=" + feishumock.AppSecret, "WECHAT_TOKEN=" + wechatmock.Token, "MODEL_KEY=" + modelKey}

const (
	modelKey    = "scripted-key-1234"
	credentials = "credentials: {feishu: {from_env: FEISHU_SECRET}, wechat: {from_env: WECHAT_TOKEN}, key: {from_env: MODEL_KEY}}\n"
)

// channel is the phone's line under channels.
func (p *phone) channel() string {
	if p.feishu != nil {
		return fmt.Sprintf("  feishu: {app_id: %s, app_secret: '{{CRED.feishu}}', owner: %s, base_url: %q}\n", feishumock.AppID, feishumock.Owner, p.feishu.URL)
	}
	return fmt.Sprintf("  wechat: {token: '{{CRED.wechat}}', owner: %s, base_url: %q}\n", wechatmock.Owner, p.wechat.URL)
}

func (p *phone) say(text string) {
	if p.feishu != nil {
		p.feishu.Deliver(feishumock.Text(feishumock.Owner, text))
	} else {
		p.wechat.Say(wechatmock.Owner, text)
	}
}

var (
	listedChoice = regexp.MustCompile(`(?m)^\[(\d+)\] (.*?)(?: \(\d+: .*\))?$`)
	typedChoice  = regexp.MustCompile(`(\d+) ([^·\n]*[^·\n ])`)
)

func cardScreen(message feishumock.Message) screen {
	s := screen{text: message.Text() + message.File, buttons: message.Buttons(), numbers: map[string]string{}}
	if _, typed, found := strings.Cut(s.text, "Or reply with a number:"); found {
		typed, _, _ = strings.Cut(typed, "\n")
		for _, match := range typedChoice.FindAllStringSubmatch(typed, -1) {
			s.numbers[match[2]] = match[1]
		}
	}
	return s
}

func textScreens(message string) (screens []screen) {
	for text := range strings.SplitSeq(message, "\n\n") {
		s := screen{text: text, numbers: map[string]string{}}
		for _, match := range listedChoice.FindAllStringSubmatch(text, -1) {
			s.numbers[match[2]] = match[1]
		}
		screens = append(screens, s)
	}
	return screens
}

func (p *phone) screens() (screens []screen) {
	if p.feishu != nil {
		for _, message := range p.feishu.Messages() {
			screens = append(screens, cardScreen(message))
		}
		return screens
	}
	for _, message := range p.wechat.Sent() {
		screens = append(screens, textScreens(message)...)
	}
	return screens
}

func (p *phone) matching(texts ...string) []screen {
	return slices.DeleteFunc(p.screens(), func(s screen) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(s.text, text) })
	})
}

// await returns the newest card that has all the texts, once there is one.
func (p *phone) await(texts ...string) screen {
	p.t.Helper()
	var found []screen
	p.w.Until(fmt.Sprintf("%s to show %q", p.name, texts), func() bool { found = p.matching(texts...); return len(found) > 0 })
	return found[len(found)-1]
}

func (s screen) button(t *testing.T, label string) feishumock.Button {
	t.Helper()
	i := slices.IndexFunc(s.buttons, func(button feishumock.Button) bool { return button.Label == label })
	require.GreaterOrEqual(t, i, 0, "no button %q on:\n%s", label, s.text)
	return s.buttons[i]
}

// tap repeats a tap until it gets through, since a card can come before the connection does.
func (p *phone) tap(click *feishumock.Event) (toast string) {
	p.t.Helper()
	p.w.Until("the tap to get through", func() (acknowledged bool) {
		toast, acknowledged = p.feishu.Deliver(click)
		return acknowledged
	})
	return toast
}

// choose taps a card's button, or replies with its number. It returns any toast.
func (p *phone) choose(s screen, label, words string) (toast string) {
	p.t.Helper()
	if p.feishu != nil {
		return p.tap(feishumock.Click(feishumock.Owner, s.button(p.t, label), words))
	}
	_, err := strconv.Atoi(s.numbers[label])
	require.NoError(p.t, err, "no choice %q on:\n%s", label, s.text)
	p.say(strings.TrimSuffix(s.numbers[label]+": "+words, ": "))
	return ""
}

// refused chooses something that must be turned down, for this reason.
func (p *phone) refused(s screen, label, reason string) {
	p.t.Helper()
	before := len(p.matching(reason))
	if toast := p.choose(s, label, ""); !strings.Contains(toast, reason) {
		p.w.Until(fmt.Sprintf("%q, after the toast %q", reason, toast), func() bool { return len(p.matching(reason)) > before })
	}
}
