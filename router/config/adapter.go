package config

import (
	"reflect"

	"troika/router/cost"
)

// Adapter configures one harness. Under a built-in's name and with no Kind, it
// overrides only the fields given.
type Adapter struct {
	Kind string            `json:"kind,omitempty"`
	Bin  string            `json:"bin,omitempty"`
	Args []string          `json:"args,omitempty"`
	Env  map[string]string `json:"env,omitempty"`
	// BaseURL is the model server's root. The adapter adds the path.
	BaseURL string       `json:"base_url,omitempty" format:"url"`
	APIKey  string       `json:"api_key,omitempty"`
	Models  []string     `json:"models,omitempty"`
	Vendor  string       `json:"vendor,omitempty"`
	Billing cost.Billing `json:"billing,omitempty" enum:"metered,subscription,free"`
	Proxy   string       `json:"proxy,omitempty" format:"proxy"`
	// Preset chooses among a harness's own agent presets.
	Preset string `json:"preset,omitempty"`
	// State lists the folders that a custom harness keeps its sessions and login in.
	State []string `json:"state,omitempty"`
	// Concurrency caps the attempts that run on this adapter at once.
	Concurrency int `json:"concurrency,omitempty" min:"1"`
	// Meter sends model requests through Troika, which counts tokens and holds the key.
	Meter   bool     `json:"meter,omitempty"`
	Network *Network `json:"network,omitempty"`
	Toolbox bool     `json:"toolbox,omitempty"`
	// Unattended dispatches to a program outside the sandbox without asking first.
	Unattended bool `json:"unattended,omitempty"`

	// ModelBindDefault is the model to use when Models is empty. ModelBind and
	// Capture are accepted so that copied files load, and have no effect.
	ModelBindDefault string   `json:"model_bind_default,omitempty"`
	ModelBind        string   `json:"model_bind,omitempty"`
	Capture          []string `json:"capture,omitempty"`

	Outside `yaml:",inline"`
}

// Keys lists the settings that have a value, as a file spells them.
func (a Adapter) Keys() (keys []string) {
	value := reflect.ValueOf(a)
	for _, f := range fieldsOf(value.Type()) {
		if !value.FieldByIndex(f.Index).IsZero() {
			keys = append(keys, f.key)
		}
	}
	return keys
}

// Network records the hosts that a task talks to.
type Network struct {
	// Allow, when given, lists the only hosts that may be reached. A name may start with *.
	Allow []string `json:"allow,omitzero"`
}
