package config

// Outside configures an adapter that reaches its program by bot or by window.
type Outside struct {
	WebhookURL string `json:"webhook_url,omitempty"`
	// BodyTemplate is the JSON to post, with placeholders in its strings.
	BodyTemplate map[string]any `json:"body_template,omitempty"`
}
