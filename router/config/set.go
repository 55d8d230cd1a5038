package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"troika/worktree/atomicfile"
)

// setting keeps two changes from reading the same old file.
var setting sync.Mutex

// Set changes keys of one file, which it creates if need be. Keys are dotted, with
// \. for a dot inside a name, and a nil value deletes its key. Comments, blank lines
// and order stay. The file is replaced in one step, and only by one that is valid.
func Set(path string, changes map[string]any) error {
	setting.Lock()
	defer setting.Unlock()
	before, err := readFile(path)
	if err != nil {
		return err
	}
	after, err := rewrite(path, before, changes)
	if err != nil {
		return err
	}
	if len(after) > MaxFileSize {
		return tooLarge(path)
	}
	if err := vetChange(path, before, after); err != nil {
		return err
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		// A link into a dotfiles folder stays a link.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteFile(path, after, mode)
}

func rewrite(name string, data []byte, changes map[string]any) ([]byte, error) {
	text, document, err := parseFile(name, data)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if document == nil {
		document = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
		for line := range strings.Lines(text) {
			if strings.HasPrefix(strings.TrimSpace(line), "#") {
				out.WriteString(strings.TrimSpace(line) + "\n")
			}
		}
	}
	root := document.Content[0]
	markBlankLines(root, strings.Split(text, "\n"))
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		value, err := nodeOf(changes[key])
		if err != nil {
			return nil, fmt.Errorf("set %s: %w", key, err)
		}
		if blocked := setKey(root, splitKey(key), value); blocked != nil {
			return nil, place{name, blocked.Line}.errorf("%s cannot be set, since this line holds an alias or a value in place of keys; edit the file by hand", key)
		}
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(document); err != nil {
		return nil, fmt.Errorf("write %s: %w", name, err)
	}
	text = restoreBlankLines(out.String())
	if bytes.Contains(data, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), nil
}

func splitKey(key string) []string {
	parts := strings.Split(strings.ReplaceAll(key, `\.`, "\x00"), ".")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "\x00", ".")
	}
	return parts
}

// nodeOf goes through JSON, so that the json tags apply. It returns nil for null.
func nodeOf(value any) (*yaml.Node, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	documents, err := parseAll(string(data))
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	var plain func(*yaml.Node)
	plain = func(node *yaml.Node) {
		// Between brackets, such a comma is refused without its quotes.
		if !strings.ContainsAny(node.Value, wideCommas) {
			node.Style = 0
		}
		for _, child := range node.Content {
			plain(child)
		}
	}
	plain(documents[0])
	return documents[0].Content[0], nil
}

// setKey sets or, with no value, deletes a key. It returns the node that is in the way, if any.
func setKey(mapping *yaml.Node, keys []string, value *yaml.Node) (blocked *yaml.Node) {
	if isNull(mapping) && mapping.Alias == nil {
		if value == nil {
			return nil
		}
		mapping.Kind, mapping.Tag, mapping.Value = yaml.MappingNode, "", ""
	}
	if mapping.Kind != yaml.MappingNode {
		return mapping
	}
	index := 0
	for index < len(mapping.Content) && mapping.Content[index].Value != keys[0] {
		index += 2
	}
	if index == len(mapping.Content) {
		if value == nil {
			return nil
		}
		if index == 0 {
			mapping.Style = 0 // {} grows into a block
		}
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: keys[0]}, &yaml.Node{Kind: yaml.MappingNode})
	}
	key, old := mapping.Content[index], mapping.Content[index+1]
	switch {
	case len(keys) > 1:
		blocked = setKey(old, keys[1:], value)
		// The encoder prints no comment inside a mapping that is now empty.
		key.HeadComment, old.HeadComment = joinComments(key.HeadComment, old.HeadComment), ""
	case value == nil:
		deleteKey(mapping, index)
		return nil
	default:
		replace(old, value)
	}
	// The encoder prints a line comment only where it would have read it.
	if comment := key.LineComment + old.LineComment; len(old.Content) > 0 && old.Style&yaml.FlowStyle == 0 {
		key.LineComment, old.LineComment = comment, ""
	} else {
		key.LineComment, old.LineComment = "", comment
	}
	return blocked
}

// deleteKey leaves the comments round a key with a neighbour, since they may be about the whole file or section.
func deleteKey(mapping *yaml.Node, index int) {
	comments := joinComments(mapping.Content[index].HeadComment, mapping.Content[index].FootComment)
	mapping.Content = slices.Delete(mapping.Content, index, index+2)
	switch {
	case index < len(mapping.Content):
		next := mapping.Content[index]
		next.HeadComment = joinComments(comments, next.HeadComment)
	case index > 0:
		last := mapping.Content[index-2]
		last.FootComment = joinComments(last.FootComment, strings.TrimSuffix(comments, blankMark))
	default:
		mapping.HeadComment = joinComments(mapping.HeadComment, comments)
	}
}

func joinComments(above, below string) string { return strings.Trim(above+"\n"+below, "\n") }

// replace changes a node in place. List items that stay keep their comments.
func replace(old, value *yaml.Node) {
	if old.Kind == yaml.SequenceNode && value.Kind == yaml.SequenceNode && len(old.Content) > 0 {
		value.Style = old.Style
		for i, item := range value.Content {
			if at := slices.IndexFunc(old.Content, func(was *yaml.Node) bool { return sameValue(was, item) }); at >= 0 {
				value.Content[i] = old.Content[at]
			}
		}
	}
	old.Kind, old.Tag, old.Style, old.Value, old.Content, old.Alias = value.Kind, value.Tag, value.Style, value.Value, value.Content, nil
}

func sameValue(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}

// blankMark carries a blank line through the encoder, which drops real ones.
const blankMark = "#\uE000"

func markBlankLines(node *yaml.Node, lines []string) {
	if node.Style&yaml.FlowStyle != 0 {
		return
	}
	for i, child := range node.Content {
		above := child.Line - 2
		if child.HeadComment != "" {
			above -= strings.Count(child.HeadComment, "\n") + 1
		}
		startsEntry := node.Kind == yaml.SequenceNode || i%2 == 0
		if startsEntry && i > 0 && above >= 0 && above < len(lines) && strings.TrimSpace(lines[above]) == "" {
			child.HeadComment = strings.TrimSuffix(blankMark+"\n"+child.HeadComment, "\n")
		}
		markBlankLines(child, lines)
	}
}

func restoreBlankLines(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != blankMark {
			out.WriteString(line)
		} else if !strings.HasSuffix(out.String(), "\n\n") {
			out.WriteString("\n")
		}
	}
	return out.String()
}
