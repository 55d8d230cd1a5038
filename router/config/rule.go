package config

// Rule sends the tasks that match If to Then. A rule with Else matches the rest.
type Rule struct {
	If   *Condition `json:"if,omitempty"`
	Then *Target    `json:"then,omitempty"`
	Else *Otherwise `json:"else,omitempty"`
}

// Condition matches when it has plain keys and all hold, or when any or_ key holds.
type Condition struct {
	HasKeyword []string `json:"has_keyword,omitempty"`
}

// Otherwise gives default limits and the starting favourite.
type Otherwise struct {
	Then Target `json:"then"`
}

// Target is where a rule sends a task, and within what limits.
type Target struct {
	Adapter    string  `json:"adapter,omitempty"`
	Model      string  `json:"model,omitempty"`
	MaxTurns   int     `json:"max_turns,omitempty"`
	TimeoutSec int     `json:"timeout_sec,omitempty"`
	BudgetCNY  float64 `json:"budget_cny,omitempty"`
	BudgetUSD  float64 `json:"budget_usd,omitempty"`
	Toolbox    bool    `json:"toolbox,omitempty"`
}

// Classifier is a small model that is asked when the choice of pair is close.
type Classifier struct {
	BaseURL string `json:"base_url,omitempty"`
	Model   string `json:"model,omitempty"`
	APIKey  string `json:"api_key,omitempty"`
}
