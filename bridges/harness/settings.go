package harness

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// Settings is a vendor's config file, or a section of one. Troika only ever reads those files.
type Settings map[string]any

// MergeSettings reads JSON with comments, TOML or YAML, going by each file's name. A later file wins.
func MergeSettings(paths ...string) Settings {
	merged := Settings{}
	for _, path := range paths {
		decode := decodeJSONC
		switch filepath.Ext(path) {
		case ".toml":
			decode = toml.Unmarshal
		case ".yaml", ".yml":
			decode = yaml.Unmarshal
		}
		merged = merged.With(ReadSettings[map[string]any](path, decode))
	}
	return merged
}

// ParseSettings reads JSON with comments. Anything but an object counts as empty.
func ParseSettings(content []byte) (settings Settings) {
	_ = decodeJSONC(content, &settings)
	return settings
}

func decodeJSONC(content []byte, into any) error {
	standard, err := hujson.Standardize(append(slices.Clip(content), '\n'))
	if err != nil {
		return err
	}
	return json.Unmarshal(standard, into)
}

// Section returns the mapping under keys. It is nil, and usable, where there is none.
func (s Settings) Section(keys ...string) Settings {
	for _, key := range keys {
		s = asSettings(s[key])
	}
	return s
}

// Text returns the string under keys, or "".
func (s Settings) Text(keys ...string) string {
	last := len(keys) - 1
	text, _ := s.Section(keys[:last]...)[keys[last]].(string)
	return text
}

// List returns the mappings in the list under key.
func (s Settings) List(key string) []Settings {
	items, _ := s[key].([]any)
	list := make([]Settings, len(items))
	for i, item := range items {
		list[i] = asSettings(item)
	}
	return list
}

// With returns a copy with over merged in, section by section.
func (s Settings) With(over Settings) Settings {
	merged := Settings{}
	for _, layer := range []Settings{s, over} {
		for key, value := range layer {
			if section := asSettings(value); section != nil {
				value = merged.Section(key).With(section)
			}
			merged[key] = value
		}
	}
	return merged
}

func asSettings(value any) Settings {
	if plain, ok := value.(map[string]any); ok {
		return plain
	}
	section, _ := value.(Settings)
	return section
}
