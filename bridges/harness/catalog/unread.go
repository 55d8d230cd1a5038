package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"troika/bridges/harness/acp"
	"troika/bridges/harness/bot"
	"troika/bridges/harness/window"
	"troika/router/config"
)

var outsideKinds = []string{bot.WebhookKind, bot.FeishuKind, window.Kind}

// readBy lists the kinds that act on each of the keys that not all do.
var readBy = map[string][]string{
	"preset":        {"dsh-native", acp.Kind, bot.FeishuKind, window.Kind},
	"timeout_sec":   outsideKinds,
	"stable_tree":   outsideKinds,
	"message":       outsideKinds,
	"chat":          {bot.FeishuKind, window.Kind},
	"webhook_url":   {bot.WebhookKind},
	"body_template": {bot.WebhookKind},
	"headers":       {bot.WebhookKind},
	"sign_secret":   {bot.WebhookKind},
	"sign":          {bot.WebhookKind},
	"app":           {bot.FeishuKind},
	"mention":       {bot.FeishuKind},
	"steps":         {window.Kind},
}

// refuseUnread refuses a setting that this kind of adapter would pass over.
func refuseUnread(name string, settings config.Adapter) error {
	kind := cmp.Or(settings.Kind, name)
	for _, key := range settings.Keys() {
		if kinds, limited := readBy[key]; !limited || slices.Contains(kinds, kind) {
			continue
		}
		advice := "remove it"
		if key == "timeout_sec" {
			advice = "set it in a rule's then"
		}
		return fmt.Errorf("adapters.%s.%s has no effect on %s; %s", name, key, kind, advice)
	}
	return nil
}
