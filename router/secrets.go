package router

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"troika/router/store"
)

// Mask hides known secrets and common token shapes in text.
func (s *Service) Mask(text string) string { return s.secrets.Mask(text) }

// Conceal has a secret masked from now on.
func (s *Service) Conceal(secret string) { s.secrets.Add(secret) }

// expander fills a config's placeholders, and has each secret that it reads masked from then on.
func (s *Service) expander(ctx context.Context, at *site, vars map[string]string) func(string) (string, error) {
	return func(template string) (string, error) {
		text, err := at.config.Expand(ctx, template, vars, at.Env, s.secrets.Add)
		if err != nil {
			return "", unfilled{err}
		}
		return text, nil
	}
}

// unfilled is a setting whose credential cannot be read. Like a refused login, it says nothing of the pair.
type unfilled struct{ error }

func (u unfilled) Unwrap() error { return u.error }

// learnSecrets has the masker know the credentials that can be read without
// waking a keyring or a password manager. A task may come across them unasked.
// It returns why any of those cannot be read.
func (s *Service) learnSecrets(ctx context.Context, at *site) (problems []string) {
	for _, name := range slices.Sorted(maps.Keys(at.config.Credentials)) {
		source := at.config.Credentials[name]
		if source.FromEnv == "" && source.FromFile == "" {
			continue
		}
		if secret, err := source.Read(ctx, at.Env); err == nil {
			s.secrets.Add(secret)
		} else {
			problems = append(problems, fmt.Sprintf("The credential %s cannot be read: %v.", name, err))
		}
	}
	return problems
}

// recallSecrets has the masker know the secrets that a task's harnesses were given, perhaps by an earlier engine.
// It reports whether all could be read.
func (s *Service) recallSecrets(ctx context.Context, at *site, record *store.Record) (readable bool) {
	expand, readable := s.expander(ctx, at, nil), true
	for _, adapter := range s.authors(record) {
		settings := at.config.Adapters[adapter]
		key, err := expand(settings.APIKey)
		s.secrets.Add(key)
		readable = readable && err == nil
		for _, value := range settings.Env {
			_, err := expand(value)
			readable = readable && err == nil
		}
	}
	return readable
}
