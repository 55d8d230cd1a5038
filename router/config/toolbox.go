package config

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// MCPServers stand behind the toolbox, by the name that their tools begin with.
type MCPServers map[string]MCPServer

// Validate refuses a name that would make server.tool ambiguous.
func (s MCPServers) Validate() error {
	for name := range s {
		if name == "" || strings.ContainsAny(name, ".* \t\r\n") {
			return fmt.Errorf("%q cannot name a server, since its tools are called server.tool; leave out dots, stars and spaces", name)
		}
	}
	return nil
}

// MCPServer has a command or a URL.
type MCPServer struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Timeout bounds its start, and each call. The default is the toolbox's.
	Timeout string `json:"timeout,omitempty" format:"duration"`
}

// Validate refuses a server that is not of exactly one kind.
func (s MCPServer) Validate() error {
	switch {
	case (s.Command == "") == (s.URL == ""):
		return errors.New("give the server either a command or a url")
	case s.URL != "" && len(s.Args)+len(s.Env) > 0:
		return errors.New("args and env go with a command; a url takes headers")
	case s.Command != "" && len(s.Headers) > 0:
		return errors.New("headers go with a url; a command takes env")
	}
	return nil
}

// Toolbox configures the toolbox's own tools.
type Toolbox struct {
	// Timeout bounds a call to a server or the web. The default is 2m.
	Timeout string `json:"timeout,omitempty" format:"duration"`
	// InlineKB is the largest result that is returned whole. The default is 16.
	InlineKB int `json:"inline_kb,omitempty" min:"1"`
	// LanguageServers add to and replace the built-in go and typescript.
	LanguageServers map[string]LanguageServer `json:"language_servers,omitempty" merge:"entries"`
	Scripts         Scripts                   `json:"scripts,omitzero"`
	Search          []SearchProvider          `json:"search,omitempty"`
}

// LanguageServer speaks the Language Server Protocol on its standard streams.
type LanguageServer struct {
	Command string            `json:"command" required:"true"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// Extensions, such as .py, name the files that it answers for.
	Extensions []string `json:"extensions" required:"true"`
}

// Scripts holds the limits of one script. The defaults are 30s and 1024 MB.
type Scripts struct {
	Timeout  string `json:"timeout,omitempty" format:"duration"`
	MemoryMB int    `json:"memory_mb,omitempty" min:"1"`
}

// SearchProvider is one way to search the web.
type SearchProvider struct {
	Kind string `json:"kind" required:"true" enum:"searxng,brave,serpapi"`
	// URL is the server's root. Only SearXNG needs one.
	URL    string `json:"url,omitempty" format:"url"`
	APIKey string `json:"api_key,omitempty"`
}

// Validate refuses a SearXNG that is nowhere.
func (p SearchProvider) Validate() error {
	if p.Kind == "searxng" && p.URL == "" {
		return errors.New("searxng needs the url of your instance")
	}
	return nil
}

// DurationOr reads a setting with the duration format, which may be left out.
func DurationOr(setting string, fallback time.Duration) time.Duration {
	if duration, err := time.ParseDuration(setting); err == nil && duration > 0 {
		return duration
	}
	return fallback
}
