package config

// MCPServer stands behind the toolbox. It has a command or a URL.
type MCPServer struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
}

// Toolbox configures the toolbox's own tools.
type Toolbox struct{}
