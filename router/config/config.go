// Package config reads the user's and the repository's settings into one Config.
package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"troika/credentials"
	"troika/router/approval"
	"troika/router/cost"
	"troika/router/glob"
)

// Config is the schema of both config files, and their merged result.
//
// Tags drive the decoder, the merge and the JSON Schema: enum, min and format limit
// a value, scope:"user" keeps a key out of a repository's file, and merge says how
// two files combine where the later one does not simply win.
type Config struct {
	Version int `json:"version,omitempty" enum:"1"`
	// Discover finds installed harnesses. When false, only the adapters named are used.
	Discover *bool `json:"discover,omitempty" scope:"user"`
	// Region is cn on a mainland Chinese network.
	Region string `json:"region,omitempty"`
	// Language is en or zh. Empty follows the OS.
	Language string `json:"language,omitempty" enum:"en,zh"`
	// Theme is light or dark. Empty follows the OS.
	Theme       string                        `json:"theme,omitempty" enum:"light,dark"`
	Credentials map[string]credentials.Source `json:"credentials,omitempty" merge:"entries"`
	Adapters    map[string]Adapter            `json:"adapters,omitempty" format:"template"`
	Rules       []Rule                        `json:"rules,omitempty" merge:"first"`
	// Vendors says who may see the code. Nil allows all, and an empty list none.
	Vendors []string `json:"vendors,omitzero" merge:"intersect"`
	// Prefer is balanced, cost or quality.
	Prefer      string `json:"prefer,omitempty" enum:"balanced,cost,quality"`
	MaxAttempts int    `json:"max_attempts,omitempty" min:"1"`
	Concurrency int    `json:"concurrency,omitempty" min:"1"`
	// Setup holds shell commands that ready a tree.
	Setup []string `json:"setup,omitempty"`
	// Copy holds patterns of ignored files to copy into each tree.
	Copy      []string       `json:"copy,omitempty" format:"gitignore" merge:"unite"`
	Checks    []Check        `json:"checks,omitempty"`
	Approvals approval.Rules `json:"approvals,omitzero"`
	Sandbox   Sandbox        `json:"sandbox,omitzero" scope:"user"`
	Proxy     string         `json:"proxy,omitempty" format:"proxy"`
	// Trailers adds the run id, adapter, model, cost and turns to a landed commit.
	Trailers *bool   `json:"trailers,omitempty"`
	Budgets  Budgets `json:"budgets,omitzero"`
	// StallSec is how long a harness may stay silent. ParkSec is how long it waits
	// for an answer before it is stopped, to be resumed later.
	StallSec int `json:"stall_sec,omitempty" min:"1"`
	ParkSec  int `json:"park_sec,omitempty" min:"1"`
	// DiskCapMB bounds the spare and finished trees that are kept.
	DiskCapMB int `json:"disk_cap_mb,omitempty" min:"1" scope:"user"`
	// Prices add to and override the built-in price list, by model.
	Prices    map[string]cost.Price `json:"prices,omitempty" merge:"entries"`
	CNYPerUSD float64               `json:"cny_per_usd,omitempty" format:"positive"`

	Channels   Channels   `json:"channels,omitzero" format:"template" scope:"user"`
	MCPServers MCPServers `json:"mcp_servers,omitempty" format:"template" merge:"entries"`
	Toolbox    Toolbox    `json:"toolbox,omitzero" format:"template"`
	Plans      Plans      `json:"plans,omitzero"`
	Classifier Classifier `json:"classifier,omitzero" format:"template"`

	// adapterOrder holds the keys of Adapters as the files first give them.
	adapterOrder []string
}

func defaults() Config {
	return Config{
		Version:     1,
		Prefer:      "balanced",
		MaxAttempts: 3,
		Concurrency: 4,
		Trailers:    new(true),
		Budgets:     Budgets{DiscoveredDay: "5usd"},
		StallSec:    600,
		ParkSec:     1800,
		DiskCapMB:   10240,
	}
}

// Discovers reports whether installed harnesses are used without being named.
func (c *Config) Discovers() bool { return c.Discover == nil || *c.Discover }

// AdapterNames lists the adapters in the order in which they were written, which settles ties between them.
func (c *Config) AdapterNames() []string {
	names := slices.DeleteFunc(slices.Clone(c.adapterOrder), func(name string) bool { _, set := c.Adapters[name]; return !set })
	return Unite(names, slices.Sorted(maps.Keys(c.Adapters)))
}

// CopyPatterns is Copy as lines of a .gitignore, which has no braces.
func (c *Config) CopyPatterns() (patterns []string) {
	for _, pattern := range c.Copy {
		patterns = append(patterns, glob.Alternatives(pattern)...)
	}
	return patterns
}

// PriceTable returns the built-in prices with the user's own on top.
func (c *Config) PriceTable() cost.Table {
	return cost.Table{Overrides: c.Prices, CNYPerUSD: c.CNYPerUSD}
}

// Check is a command that must pass. In a file it may be the command alone.
type Check struct {
	Run string `json:"run"`
	// Timeout reads like 10m.
	Timeout string `json:"timeout,omitempty" format:"duration"`
	// Paths runs the check only when a changed file matches.
	Paths []string `json:"paths,omitempty" format:"glob"`
	// Parallel lets it run beside other tasks' checks.
	Parallel bool `json:"parallel,omitempty"`
}

// UnmarshalYAML reads the command alone, or the long form.
func (c *Check) UnmarshalYAML(unmarshal func(any) error) error {
	if unmarshal(&c.Run) == nil {
		return nil
	}
	type long Check
	return unmarshal((*long)(c))
}

// Validate refuses a check that would pass without running anything, or never run.
func (c Check) Validate() error {
	if strings.TrimSpace(c.Run) == "" {
		return errors.New("the check has no command: give one under run")
	}
	if c.Paths != nil && len(c.Paths) == 0 {
		return errors.New("paths is empty; fill it in, or remove it to run the check on every change")
	}
	for _, pattern := range c.Paths {
		if err := glob.Vet(pattern); err != nil {
			return err
		}
	}
	return nil
}

// Limit returns how long the check may run: its timeout, or ten minutes.
func (c Check) Limit() time.Duration {
	return DurationOr(c.Timeout, 10*time.Minute)
}

// Sandbox holds grants beyond the default confinement.
type Sandbox struct {
	Read    []string `json:"read,omitempty" merge:"unite"`
	Write   []string `json:"write,omitempty" merge:"unite"`
	Env     []string `json:"env,omitempty" merge:"unite"`
	Sockets []string `json:"sockets,omitempty" merge:"unite"`
	// SetupRead and SetupEnv reach setup commands alone, for registry credentials.
	SetupRead []string `json:"setup_read,omitempty" merge:"unite"`
	SetupEnv  []string `json:"setup_env,omitempty" merge:"unite"`
}

// Validate refuses a grant that is written for a shell, and so would name nothing.
func (s Sandbox) Validate() error {
	for _, path := range slices.Concat(s.Read, s.Write, s.Sockets, s.SetupRead) {
		if strings.HasPrefix(path, "$") || strings.HasPrefix(path, "%") || strings.Contains(path, "*") {
			return fmt.Errorf("%.80q is not expanded; name a file or folder in full, or from ~/", path)
		}
	}
	for _, entry := range slices.Concat(s.Env, s.SetupEnv) {
		// The value is left out, since it may be a secret.
		if name, _, valued := strings.Cut(entry, "="); valued || strings.HasPrefix(name, "$") {
			return fmt.Errorf("give %.80s by its name alone; its value comes from your environment", strings.Trim(name, "${}"))
		}
	}
	return nil
}

// Budgets read like 5cny or 2usd, and hold across attempts and parallel tasks.
type Budgets struct {
	Task  string `json:"task,omitempty" format:"money"`
	Day   string `json:"day,omitempty" format:"money"`
	Month string `json:"month,omitempty" format:"money"`
	// DiscoveredDay caps the metered spend of each harness that no config names.
	DiscoveredDay string `json:"discovered_day,omitempty" format:"money"`
}

// Allows reports whether a vendor may see the code.
func (c *Config) Allows(vendor string) bool {
	return c.Vendors == nil || slices.ContainsFunc(c.Vendors, func(allowed string) bool { return strings.EqualFold(allowed, vendor) })
}
