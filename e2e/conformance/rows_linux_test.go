package conformance

import (
	"path/filepath"

	"troika/e2e/zcodeapp"
)

// row is one harness of the table.
type row struct {
	adapter, title string
	// pin is its set in e2e/pins.
	pin string
	// standIn installs a stand-in for a program that cannot be had.
	standIn func(*stage)
	// settings are more keys of its adapter, in YAML's flow style.
	settings string
	// only, when given, names the stories that a preset has to pass.
	only []string
	// cannot says why a story is beyond the harness. notes qualify a story that passes.
	cannot, notes map[string]string
}

var presetStories = []string{"edit", "approve", "cancel"}

var rows = []row{
	{adapter: "claude-native", title: "Claude Code", pin: "claude"},
	{adapter: "codex-native", title: "Codex", pin: "codex"},
	{
		adapter: "dsh-native", title: "DeepSeek Harness", pin: "dsh", settings: "preset: standard, models: [deepseek-v4-pro]",
		notes: map[string]string{"question": "With a preset. Its plain headless profile has no tool for that."},
	},
	{adapter: "kimi-native", title: "Kimi Code", pin: "kimi"},
	{adapter: "omp-native", title: "oh-my-pi", pin: "omp", settings: "models: [glm-5.3]"},
	{
		adapter: "zcode-native", title: "ZCode", pin: "node",
		standIn: func(s *stage) { zcodeapp.Install(s.t, filepath.Join(s.Home, ".local/share/ZCode")) },
		notes:   map[string]string{"401": "With no retry: it runs on a key, which no parallel run refreshes."},
	},
	{adapter: "opencode-native", title: "OpenCode", pin: "opencode", settings: "models: [glm-5.3]", only: presetStories},
	{adapter: "gemini-native", title: "Gemini CLI", pin: "gemini", only: presetStories},
	{adapter: "qwen-native", title: "Qwen Code", pin: "qwen", only: presetStories},
}
