package harness

import (
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"troika/router/cost"
	"troika/router/run"
)

// vendors lists each maker's own API domains, and how its models' names start.
var vendors = []struct{ name, domains, models string }{
	{"anthropic", "anthropic.com claude.com", "claude"},
	{"openai", "openai.com chatgpt.com", "gpt-"},
	{"deepseek", "deepseek.com", "deepseek"},
	{"moonshot", "moonshot.ai moonshot.cn kimi.com kimi.ai", "kimi moonshot"},
	{"zhipu", "bigmodel.cn z.ai", "glm"},
	{"google", "googleapis.com", "gemini"},
	{"qwen", "aliyuncs.com qwen.ai", "qwen"},
	{"minimax", "minimax.io minimaxi.com", "minimax"},
	{"openrouter", "openrouter.ai", ""},
}

// Vendor says who receives the code that is sent to baseURL for model. own is the
// harness's maker. A relay on another machine is named by its host, since it sees
// the code. One on this machine forwards to whoever makes the model, unless it is
// on the port of Ollama or LM Studio.
func Vendor(baseURL, model, own string) string {
	endpoint, err := url.Parse(baseURL)
	if baseURL == "" || err != nil {
		return own
	}
	host := strings.ToLower(endpoint.Hostname())
	if address, _ := netip.ParseAddr(host); host != "localhost" && !address.IsLoopback() {
		for _, vendor := range vendors {
			for domain := range strings.FieldsSeq(vendor.domains) {
				if strings.HasSuffix("."+host, "."+domain) {
					return vendor.name
				}
			}
		}
		return host
	}
	if port := endpoint.Port(); port == "11434" || port == "1234" {
		return Local
	}
	for _, vendor := range vendors {
		for prefix := range strings.FieldsSeq(vendor.models) {
			if strings.HasPrefix(strings.ToLower(model), prefix) {
				return vendor.name
			}
		}
	}
	return own
}

// RefuseStrayLogin rules out an adapter that signs with a login or key that is for own, if its base_url is another maker's.
// A relay may pass a login on, but another maker could only keep it.
func RefuseStrayLogin(profile *run.Profile, baseURL, own string) {
	receiver := Vendor(baseURL, "", own)
	for _, vendor := range vendors {
		if vendor.name == receiver && receiver != own && profile.Missing == "" {
			profile.Install = ""
			profile.Missing = fmt.Sprintf("it would send your %s login to %s: set adapters.%s.api_key", own, receiver, profile.Name)
		}
	}
}

// Local is the vendor of a model that runs on this machine.
const Local = "local"

// KeyBilling is how an API key for vendor's baseURL is paid for. Coding plans have keys too.
func KeyBilling(vendor, baseURL string) cost.Billing {
	switch {
	case vendor == Local:
		return cost.Free
	case strings.Contains(baseURL, "/coding"), strings.Contains(baseURL, "//coding"):
		return cost.Subscription
	}
	return cost.Metered
}

var versionSegment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/v\d+[a-z]*(/openai)?$`) })

// WithVersion turns a server's root into the base of its OpenAI-style API. An
// address that already ends in a version stays as it is.
func WithVersion(root string) string {
	if root = strings.TrimRight(root, "/"); versionSegment().MatchString(root) {
		return root
	}
	return root + "/v1"
}
