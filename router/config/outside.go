package config

import "errors"

// Outside configures an adapter that reaches its program by bot or by window.
type Outside struct {
	// StableTree gives the program the same folder for every task of a repository.
	StableTree *bool `json:"stable_tree,omitempty"`
	// TimeoutSec bounds the wait for a result.
	TimeoutSec int `json:"timeout_sec,omitempty" min:"1"`
	// Message replaces the short pointer to the brief.
	Message string `json:"message,omitempty"`
	// Chat is where the message goes: a chat's id, or the title of its window.
	Chat string `json:"chat,omitempty"`

	WebhookURL string `json:"webhook_url,omitempty" format:"url"`
	// BodyTemplate is the JSON to post, with placeholders in its strings.
	BodyTemplate map[string]any    `json:"body_template,omitempty"`
	Headers      map[string]string `json:"headers,omitempty"`
	// SignSecret signs each post, in the manner that Sign names.
	SignSecret string `json:"sign_secret,omitempty"`
	Sign       string `json:"sign,omitempty" enum:"hmac-sha256,feishu"`

	// App is the chat app that sends. It defaults to the paired one.
	App *ChatApp `json:"app,omitempty"`
	// Mention is the open id of the bot to @ in a group. Without it the message is sent as the user.
	Mention string `json:"mention,omitempty"`

	Steps []WindowStep `json:"steps,omitempty"`
}

// ChatApp is an app of a chat service.
type ChatApp struct {
	ID      string `json:"id" required:"true"`
	Secret  string `json:"secret" required:"true"`
	BaseURL string `json:"base_url,omitempty" format:"url"`
}

// WindowStep is one thing to do on the desktop.
type WindowStep struct {
	// Open is a link, and Start a program with its arguments.
	Open  string       `json:"open,omitempty"`
	Start []string     `json:"start,omitempty"`
	Find  *WindowMatch `json:"find,omitempty"`
	// Focus raises the window that was last found.
	Focus bool `json:"focus,omitempty"`
	// Keys are pressed in turn. Each reads like enter or mod+shift+n.
	Keys  []string `json:"keys,omitempty"`
	Paste string   `json:"paste,omitempty"`
	Wait  string   `json:"wait,omitempty" format:"duration"`
}

// Validate wants one action, since the keys of a mapping have no order.
func (s WindowStep) Validate() error {
	if !exactlyOneSet(s) {
		return errors.New("a step does one thing; give it one of open, start, find, focus, keys, paste and wait")
	}
	return nil
}

// WindowMatch picks out a window.
type WindowMatch struct {
	// App lists the names that the window's program may have.
	App []string `json:"app,omitempty"`
	// Title is a part of the window's title, or with Exact all of it.
	Title string `json:"title,omitempty"`
	Exact bool   `json:"exact,omitempty"`
	// Timeout is how long the window may take to appear.
	Timeout string `json:"timeout,omitempty" format:"duration"`
}

// Validate refuses a match that any window would pass.
func (m WindowMatch) Validate() error {
	if len(m.App) == 0 && m.Title == "" {
		return errors.New("this would match any window; give an app, a title or both")
	}
	return nil
}
