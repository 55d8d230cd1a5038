// Package config reads the user's and the repository's settings into one Config.
package config

import (
	"troika/credentials"
	"troika/router/approval"
)

// Config is the schema of both config files, and their merged result.
type Config struct {
	Version int `json:"version,omitempty"`
	// Discover finds installed harnesses. When false, only the adapters named are used.
	Discover *bool `json:"discover,omitempty"`
	// Region is cn on a mainland Chinese network.
	Region string `json:"region,omitempty"`
	// Language is en or zh. Empty follows the OS.
	Language string `json:"language,omitempty"`
	// Theme is light or dark. Empty follows the OS.
	Theme       string                        `json:"theme,omitempty"`
	Credentials map[string]credentials.Source `json:"credentials,omitempty"`
	Adapters    map[string]Adapter            `json:"adapters,omitempty"`
	Rules       []Rule                        `json:"rules,omitempty"`
	// Vendors says who may see the code. Nil allows all, and an empty list none.
	Vendors []string `json:"vendors,omitzero"`
	// Prefer is balanced, cost or quality.
	Prefer      string `json:"prefer,omitempty"`
	MaxAttempts int    `json:"max_attempts,omitempty"`
	Concurrency int    `json:"concurrency,omitempty"`
	// Setup holds shell commands that ready a tree.
	Setup []string `json:"setup,omitempty"`
	// Copy holds patterns of ignored files to copy into each tree.
	Copy      []string       `json:"copy,omitempty"`
	Checks    []Check        `json:"checks,omitempty"`
	Approvals approval.Rules `json:"approvals,omitzero"`
	Sandbox   Sandbox        `json:"sandbox,omitzero"`
	Proxy     string         `json:"proxy,omitempty"`
	// Trailers adds the run id, adapter, model, cost and turns to a landed commit.
	Trailers *bool   `json:"trailers,omitempty"`
	Budgets  Budgets `json:"budgets,omitzero"`
	// StallSec is how long a harness may stay silent. ParkSec is how long it waits
	// for an answer before it is stopped, to be resumed later.
	StallSec int `json:"stall_sec,omitempty"`
	ParkSec  int `json:"park_sec,omitempty"`
	// DiskCapMB bounds the spare and finished trees that are kept.
	DiskCapMB int `json:"disk_cap_mb,omitempty"`

	Channels   Channels             `json:"channels,omitzero"`
	MCPServers map[string]MCPServer `json:"mcp_servers,omitempty"`
	Toolbox    Toolbox              `json:"toolbox,omitzero"`
	Plans      Plans                `json:"plans,omitzero"`
	Classifier Classifier           `json:"classifier,omitzero"`
}

// Check is a command that must pass. In a file it may be the command alone.
type Check struct {
	Run string `json:"run"`
	// Timeout reads like 10m.
	Timeout string `json:"timeout,omitempty"`
	// Paths runs the check only when a changed file matches.
	Paths []string `json:"paths,omitempty"`
	// Parallel lets it run beside other tasks' checks.
	Parallel bool `json:"parallel,omitempty"`
}

// Sandbox holds grants beyond the default confinement.
type Sandbox struct {
	Read    []string `json:"read,omitempty"`
	Write   []string `json:"write,omitempty"`
	Env     []string `json:"env,omitempty"`
	Sockets []string `json:"sockets,omitempty"`
	// SetupRead and SetupEnv reach setup commands alone, for registry credentials.
	SetupRead []string `json:"setup_read,omitempty"`
	SetupEnv  []string `json:"setup_env,omitempty"`
}

// Budgets read like 5cny or 2usd, and hold across attempts and parallel tasks.
type Budgets struct {
	Task  string `json:"task,omitempty"`
	Day   string `json:"day,omitempty"`
	Month string `json:"month,omitempty"`
	// DiscoveredDay caps the metered spend of each harness that no config names.
	DiscoveredDay string `json:"discovered_day,omitempty"`
}
