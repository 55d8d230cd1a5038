package window

import (
	"errors"
	"fmt"
	"slices"

	"troika/router/config"
)

// preset is the steps for one program, going by its documentation. None has run against the real thing.
type preset struct {
	title, vendor string
	steps         []config.WindowStep
	setup         []string
}

func presetFor(settings config.Adapter, message string) (preset, error) {
	// send finds a window, presses any keys that open a new conversation, and sends the message.
	send := func(match config.WindowMatch, newChat ...string) []config.WindowStep {
		steps := []config.WindowStep{{Find: &match}, {Focus: true}, {Wait: "300ms"}}
		if len(newChat) > 0 {
			steps = append(steps, config.WindowStep{Keys: newChat}, config.WindowStep{Wait: "1s"})
		}
		return append(steps, config.WindowStep{Paste: message}, config.WindowStep{Keys: []string{"enter"}})
	}
	switch settings.Preset {
	case "zcode":
		steps := send(config.WindowMatch{App: []string{"ZCode", "dev.zcode.app"}}, "mod+n")
		if settings.Bin == "" {
			return preset{"ZCode", "zhipu", steps, []string{"Leave that workspace selected: a new task starts in the current one. Or set `bin` to ZCode's program, and Troika opens it each time."}}, nil
		}
		// Its zcode:// link would raise a dialog whose default is Cancel.
		open := []config.WindowStep{{Start: []string{settings.Bin, "--open-workspace", "{{WORKTREE}}"}}, {Wait: "3s"}}
		return preset{"ZCode", "zhipu", slices.Concat(open, steps), nil}, nil
	case "kimi":
		steps := send(config.WindowMatch{App: []string{"Kimi", "Kimi Code"}}, "mod+k")
		return preset{"Kimi", "moonshot", steps, []string{"Leave Kimi in a mode that can edit local files."}}, nil
	case "wechat":
		if settings.Chat == "" {
			return preset{}, errors.New("it does not say whom to message; set chat to the bot's name in WeChat")
		}
		// A search for the name might pick someone else. A chat's own window has the name as its title.
		steps := send(config.WindowMatch{App: []string{"WeChat", "Weixin", "微信"}, Title: settings.Chat, Exact: true})
		return preset{settings.Chat + " in WeChat", "", steps, []string{
			fmt.Sprintf("In WeChat, double-click the chat with %s so that it has a window of its own, and leave its message box empty.", settings.Chat),
			"Have the bot work in that folder; for ZCode's, send it /workspace and pick the folder.",
		}}, nil
	}
	return preset{}, fmt.Errorf("%.40q is not a preset; use zcode, kimi or wechat", settings.Preset)
}
