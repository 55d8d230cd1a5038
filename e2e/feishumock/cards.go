package feishumock

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Button is a button of a card.
type Button struct {
	// Message is the card's id. Input names the input of the button's form.
	Message, Label, Input string
	Value                 any
}

// Text returns all that a message shows, a piece to a line.
func (m Message) Text() string {
	var pieces []string
	m.walk(func(element object) {
		for _, field := range []string{"content", "text"} {
			if piece, ok := element[field].(string); ok {
				pieces = append(pieces, piece)
			}
		}
	})
	return strings.Join(pieces, "\n")
}

// Buttons returns a card's buttons, in order.
func (m Message) Buttons() (buttons []Button) {
	input := ""
	m.walk(func(element object) {
		switch element["tag"] {
		case "input":
			input, _ = element["name"].(string)
		case "button":
			button := Button{Message: m.ID, Label: element["text"].(object)["content"].(string), Value: element["behaviors"].([]any)[0].(object)["value"]}
			if element["form_action_type"] == "submit" {
				button.Input = input
			}
			buttons = append(buttons, button)
		}
	})
	return buttons
}

func (m Message) walk(visit func(object)) {
	var walk func(value any)
	walk = func(value any) {
		switch value := value.(type) {
		case object:
			visit(value)
			for _, key := range slices.Sorted(maps.Keys(value)) {
				walk(value[key])
			}
		case []any:
			for _, item := range value {
				walk(item)
			}
		}
	}
	var content any
	_ = json.Unmarshal([]byte(m.Content), &content) // the server took only valid JSON
	walk(content)
}
