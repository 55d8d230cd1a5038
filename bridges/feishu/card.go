package feishu

import (
	"fmt"
	"strconv"
	"strings"

	"troika/bridges/chat"
)

// choiceKey is the one field of a button's value.
const choiceKey = "choice"

type object = map[string]any

func inputName(number int) string { return "words_" + strconv.Itoa(number) }

func plain(text string) object { return object{"tag": "plain_text", "content": text} }

func paragraph(text string) object { return object{"tag": "div", "text": plain(text)} }

func aside(text string) object {
	return object{"tag": "div", "text": object{"tag": "plain_text", "content": text, "text_size": "notation", "text_color": "grey"}}
}

// render returns a card in schema 2.0. Markdown serves only to set code in a fence, which a chat.Card cannot close.
func render(card chat.Card) object {
	elements := []object{}
	if card.Quote != "" {
		elements = append(elements, paragraph(card.Quote))
	}
	if len(card.Lines) > 0 {
		elements = append(elements, paragraph(strings.Join(card.Lines, "\n")))
	}
	if card.Body != "" && card.Syntax != "" {
		elements = append(elements, object{"tag": "markdown", "content": "```" + card.Syntax + "\n" + card.Body + "\n```"})
	} else if card.Body != "" {
		elements = append(elements, paragraph(card.Body))
	}
	if card.Foot != "" {
		elements = append(elements, aside(card.Foot))
	}
	elements = append(elements, controls(card)...)
	rendered := object{
		"schema": "2.0",
		"config": object{"update_multi": true, "enable_forward": false},
		"body":   object{"elements": elements},
	}
	if card.Title != "" {
		colour := map[chat.Tone]string{"": "grey", chat.Busy: "blue", chat.Urgent: "orange", chat.Good: "green", chat.Bad: "red"}[card.Tone]
		header := object{"title": plain(card.Title), "template": colour}
		if card.Subtitle != "" {
			header["subtitle"] = plain(card.Subtitle)
		}
		rendered["header"] = header
	}
	return rendered
}

// controls gives each choice that takes words a form, and sets the others in rows.
// Their numbers follow, which work even where the app's card callback is not set up.
func controls(card chat.Card) (elements []object) {
	var row []object
	var numbers []string
	endRow := func() {
		if len(row) > 0 {
			elements = append(elements, object{"tag": "column_set", "flex_mode": "flow", "columns": row})
		}
		row = nil
	}
	for _, choice := range card.Choices {
		number := strconv.Itoa(choice.Number)
		numbers = append(numbers, number+" "+choice.Label)
		style := map[chat.Tone]string{"": "default", chat.Good: "primary", chat.Bad: "danger"}[choice.Tone]
		button := object{"tag": "button", "text": plain(choice.Label), "type": style, "behaviors": []object{{"type": "callback", "value": object{choiceKey: number}}}}
		if choice.Words == "" {
			row = append(row, object{"tag": "column", "width": "auto", "elements": []object{button}})
			continue
		}
		endRow()
		button["name"], button["form_action_type"] = "button_"+number, "submit"
		input := object{"tag": "input", "name": inputName(choice.Number), "placeholder": plain(choice.Words), "required": choice.NeedsWords(), "width": "fill"}
		elements = append(elements, object{"tag": "form", "name": "form_" + number, "elements": []object{input, button}})
	}
	if endRow(); len(numbers) > 0 {
		elements = append(elements, aside(fmt.Sprint(card.Typed, " ", strings.Join(numbers, " · "))))
	}
	return elements
}
