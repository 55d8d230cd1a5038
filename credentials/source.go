// Package credentials reads secrets from where the user keeps them, and masks them in text.
package credentials

// Source says where one secret lives. Exactly one field is set.
type Source struct {
	FromEnv       string `json:"from_env,omitempty"`
	FromFile      string `json:"from_file,omitempty"`
	FromKeyring   string `json:"from_keyring,omitempty"`
	From1Password string `json:"from_1password,omitempty"`
}
