package conformance

// row is one harness of the table.
type row struct {
	adapter, title string
	// pin is its set in e2e/pins.
	pin string
	// settings are more keys of its adapter, and config more of the file, both in YAML's flow style.
	settings, config string
	// only, when given, names the stories that a preset has to pass.
	only []string
	// cannot says why a story is beyond the harness. notes qualify a story that passes.
	cannot, notes map[string]string
}

var rows = []row{
	{adapter: "claude-native", title: "Claude Code", pin: "claude"},
	{adapter: "codex-native", title: "Codex", pin: "codex"},
}
