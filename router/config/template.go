package config

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"troika/credentials/environ"
)

// Placeholders are the names that a template may use besides CRED.key.
var Placeholders = []string{"WORKTREE", "PROMPT_FILE", "PROMPT_CONTENT", "MODEL", "RUN_ID", "MAX_TURNS", "TASK_TITLE", "BASE_URL", "API_KEY", "POINTER", "WORKTREE_ENCODED"}

// Other programs' templates, such as {{.Dir}} or {{end}}, are left alone.
var placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{\s*(CRED\.[^\s{}|]*|[A-Z][A-Z0-9_]*)\s*(?:\|([^{}]*))?\}\}`)
})

// placeholder is one {{...}} of a template.
type placeholder struct {
	start, end int
	name       string
	secret     bool
	// limit is the most characters to keep, or 0 for all.
	limit int
}

func placeholders(template string) ([]placeholder, error) {
	if !strings.Contains(template, "{{") {
		return nil, nil
	}
	var found []placeholder
	for _, match := range placeholderPattern().FindAllStringSubmatchIndex(template, -1) {
		p := placeholder{start: match[0], end: match[1]}
		p.name, p.secret = strings.CutPrefix(template[match[2]:match[3]], "CRED.")
		if match[4] >= 0 {
			count, isTruncate := strings.CutPrefix(strings.TrimSpace(template[match[4]:match[5]]), "truncate ")
			p.limit, _ = strconv.Atoi(strings.TrimSpace(count))
			// Part of a secret would escape masking.
			if !isTruncate || p.limit < 1 || p.secret {
				return nil, fmt.Errorf("%s has a filter that cannot be used; the only one is as in {{TASK_TITLE|truncate 60}}", template[p.start:p.end])
			}
		}
		found = append(found, p)
	}
	return found, nil
}

// Expand fills a template's {{NAME}} from vars and its {{CRED.key}} from the
// credentials, which are read only now. Each secret goes to seen, if given, to be
// masked. Text that is filled in is never expanded again.
func (c *Config) Expand(ctx context.Context, template string, vars map[string]string, env environ.Env, seen func(secret string)) (string, error) {
	found, err := placeholders(template)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	done := 0
	for _, p := range found {
		value, known := vars[p.name]
		if p.secret {
			if value, err = c.secret(ctx, p.name, env); err != nil {
				return "", err
			}
			if seen != nil {
				seen(value)
			}
		} else if !known {
			return "", fmt.Errorf("{{%s}} has no value here; remove it from this setting", p.name)
		}
		text.WriteString(template[done:p.start])
		text.WriteString(truncate(value, p.limit))
		done = p.end
	}
	return text.String() + template[done:], nil
}

func (c *Config) secret(ctx context.Context, name string, env environ.Env) (string, error) {
	source, ok := c.Credentials[name]
	if !ok {
		return "", fmt.Errorf("there is no credential %q; add it under credentials", name)
	}
	value, err := source.Read(ctx, env)
	if err != nil {
		return "", fmt.Errorf("credential %s: %w", name, err)
	}
	return value, nil
}

func truncate(text string, limit int) string {
	if runes := []rune(text); limit > 0 && len(runes) > limit {
		return string(runes[:limit])
	}
	return text
}

// secretUse is a {{CRED.name}} in a file. Another file may define it.
type secretUse struct {
	place
	name, path string
}

func (d *decoder) checkTemplate(node *yaml.Node, at slot) error {
	found, err := placeholders(node.Value)
	if err != nil {
		return d.at(node).errorf("%s: %v", at.path, err)
	}
	argument := strings.HasPrefix(at.path, "adapters.") && strings.Contains(at.path, ".args")
	for _, p := range found {
		if argument && (p.secret || p.name == "API_KEY") {
			return d.at(node).errorf("%s would put a secret on a command line, where other programs can read it; pass it under env", at.path)
		}
		if p.secret {
			d.secrets = append(d.secrets, secretUse{d.at(node), p.name, at.path})
		} else if !slices.Contains(Placeholders, p.name) {
			return d.at(node).unknown("placeholder", p.name, at.path, Placeholders)
		}
	}
	return nil
}
