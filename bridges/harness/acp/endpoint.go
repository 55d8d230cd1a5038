package acp

import (
	"cmp"
	"slices"
	"strings"

	"troika/bridges/harness"
	"troika/router/cost"
)

// Endpoint is where an agent's model requests really go.
type Endpoint struct {
	BaseURL string
	Vendor  string
	Billing cost.Billing
	// Models has the default first. Aliases maps one to the model that is billed.
	Models  []string
	Aliases map[string]string
	// Key is the agent's own API key. It is empty under a login, which is tied to its address.
	Key string
	// Variables are the sender's variables that lead here, keys among them.
	Variables []string
	LoggedIn  *bool
	Warnings  []string
}

// KeyedAt is the endpoint of a key for baseURL. maker is the agent's own vendor.
func KeyedAt(baseURL, key, maker string, models ...string) Endpoint {
	vendor := harness.Vendor(baseURL, first(models), maker)
	return Endpoint{
		BaseURL: baseURL, Key: key, Models: models, Vendor: vendor, Billing: harness.KeyBilling(vendor, baseURL),
		LoggedIn: new(key != "" || vendor == harness.Local),
	}
}

// endpoint puts the adapter's base_url and api_key over the agent's own config.
func (a *agent) endpoint(model string) Endpoint {
	own, keyed := a.dialect.Own(a.filed.With(a.env...), model), a.dialect.Keyed
	if a.settings.BaseURL == "" && a.settings.APIKey == "" {
		return own
	}
	if a.settings.BaseURL == "" && keyed.BaseURL == "" {
		// An agent with many providers: the key is for the one that the model names.
		own.Variables, own.LoggedIn = nil, new(true)
		return own
	}
	baseURL, models := cmp.Or(a.settings.BaseURL, keyed.BaseURL), keyed.Models
	if model != "" {
		models = []string{model}
	}
	endpoint := KeyedAt(baseURL, "", keyed.Vendor, models...)
	if endpoint.Vendor == own.Vendor {
		endpoint.Key = own.Key // one vendor's key is never sent to another
	}
	endpoint.LoggedIn = nil
	if a.settings.APIKey != "" || endpoint.Key != "" {
		endpoint.LoggedIn = new(true)
	}
	return endpoint
}

// providers maps the start of a provider's id, as agents with many providers
// spell it, to its vendor and the variables that hold its key.
var providers = []struct{ prefixes, vendor, variables string }{
	{"anthropic", "anthropic", "ANTHROPIC_API_KEY ANTHROPIC_OAUTH_TOKEN"},
	{"openai", "openai", "OPENAI_API_KEY"},
	{"deepseek", "deepseek", "DEEPSEEK_API_KEY"},
	{"moonshot kimi", "moonshot", "MOONSHOT_API_KEY KIMI_API_KEY"},
	{"zai zhipu", "zhipu", "ZAI_API_KEY ZHIPU_API_KEY"},
	{"google", "google", "GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY"},
	{"alibaba qwen", "qwen", "DASHSCOPE_API_KEY"},
	{"minimax", "minimax", "MINIMAX_API_KEY"},
	{"openrouter", "openrouter", "OPENROUTER_API_KEY"},
	{"ollama-cloud", "ollama-cloud", "OLLAMA_API_KEY"},
	{"ollama lmstudio lm-studio llama.cpp", harness.Local, ""},
}

// providerEndpoint describes a model named provider/id. baseURL is the address
// that the agent's config gives that provider, if any. With no provider named,
// the agent picks one by the keys that it finds, and the vendor is unknown.
func providerEndpoint(model, baseURL string) Endpoint {
	endpoint := Endpoint{BaseURL: baseURL}
	provider, id, named := strings.Cut(model, "/")
	if model != "" {
		endpoint.Models = []string{model}
	}
	if !named {
		for _, known := range providers {
			endpoint.Variables = append(endpoint.Variables, strings.Fields(known.variables)...)
		}
		return endpoint
	}
	endpoint.Aliases = map[string]string{model: id}
	endpoint.Vendor = provider
	endpoint.Variables = []string{strings.ToUpper(strings.ReplaceAll(provider, "-", "_")) + "_API_KEY"}
	for _, known := range providers {
		if slices.ContainsFunc(strings.Fields(known.prefixes), func(prefix string) bool { return strings.HasPrefix(provider, prefix) }) {
			endpoint.Vendor, endpoint.Variables = known.vendor, append(endpoint.Variables, strings.Fields(known.variables)...)
			break
		}
	}
	endpoint.Vendor = harness.Vendor(baseURL, id, endpoint.Vendor)
	switch {
	case endpoint.Vendor == harness.Local:
		endpoint.Billing = cost.Free
	case strings.Contains(provider, "-cod"), strings.Contains(provider, "copilot"): // kimi-code, zai-coding-plan, openai-codex
		endpoint.Billing = cost.Subscription
	}
	return endpoint
}
