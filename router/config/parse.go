package config

import (
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parse returns a file's one document, or nil when it holds only comments.
func parse(name, text string) (*yaml.Node, error) {
	documents, err := parseAll(text)
	switch {
	case err != nil:
		return nil, syntaxError(name, text, err)
	case len(documents) > 1:
		return nil, place{name, documents[1].Line}.errorf("a second document starts here; remove the --- line")
	case len(documents) == 0:
		return nil, nil
	}
	if strings.Contains(text, "!") {
		var lines [][]rune
		for line := range strings.Lines(text) {
			lines = append(lines, []rune(line))
		}
		if node := findTag(documents[0], lines); node != nil {
			return nil, place{name, node.Line}.errorf("a value starts with !; put it in quotes")
		}
	}
	return documents[0], nil
}

// findTag looks in the source for a value such as "! grep TODO". YAML takes the ! for
// a tag and drops it, which would turn a check into its opposite.
func findTag(node *yaml.Node, lines [][]rune) *yaml.Node {
	if node.Kind == yaml.ScalarNode && node.Line <= len(lines) {
		if line := lines[node.Line-1]; node.Column <= len(line) && line[node.Column-1] == '!' {
			return node
		}
	}
	for _, child := range node.Content {
		if found := findTag(child, lines); found != nil {
			return found
		}
	}
	return nil
}

func parseAll(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for stream := yaml.NewDecoder(strings.NewReader(text)); ; {
		document := new(yaml.Node)
		if err := stream.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if !isNull(document.Content[0]) {
			documents = append(documents, document)
		}
	}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// syntaxError finds the line at fault. The parser names the start of the enclosing
// block, so this looks for the shortest start of the file that fails the same way.
func syntaxError(name, text string, cause error) error {
	lines := strings.SplitAfter(text, "\n")
	index := sort.Search(len(lines)-1, func(last int) bool {
		_, err := parseAll(strings.Join(lines[:last+1], ""))
		return err != nil && err.Error() == cause.Error()
	})
	problem := strings.TrimPrefix(cause.Error(), "yaml: ")
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	// A key whose colon or space is not the plain one is a fault only once the next line is read.
	if index > 0 && strings.Contains(problem, "mapping values") && !strings.Contains(lines[index-1], ": ") && strings.ContainsAny(lines[index-1], "\u00a0\u3000：") {
		index--
	}
	return place{name, index + 1}.errorf("this is not valid YAML (%s); %s", problem, advice(lines[index], problem))
}

// advice names the likeliest mistake on a line that does not parse.
func advice(line, problem string) string {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	switch {
	case strings.HasPrefix(line, "```"):
		return "remove the ``` lines that came with the copied text"
	case strings.ContainsAny(line, "\u00a0\u3000"):
		return "replace the non-breaking or full-width space here with a plain one"
	case strings.Contains(indent, "\t"):
		return "indent with spaces, not tabs"
	case strings.Contains(line, `\`) && strings.Contains(line, `"`):
		return "put text with backslashes in single quotes"
	case strings.Contains(line, "：") && !strings.Contains(line, ": "):
		return fmt.Sprintf("type a plain colon and a space in place of %q", "：")
	case strings.Contains(line, "*") && (strings.Contains(problem, "anchor") || strings.Contains(problem, "alphabetic")):
		return "put a pattern that starts with * in quotes"
	}
	return "check the indentation, quotes and brackets here"
}

// parseFile is parse for a file's bytes. It also returns them as text.
func parseFile(name string, data []byte) (text string, document *yaml.Node, err error) {
	if text, err = Text(data); err != nil {
		return "", nil, place{file: name}.errorf("%v", err)
	}
	document, err = parse(name, text)
	return text, document, err
}
