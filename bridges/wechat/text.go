package wechat

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"troika/bridges/chat"
)

// longestText is the limit on one message, in UTF-16 units.
const longestText = 4000

// render writes cards as text. Others' words stand behind a bar, and only a choice
// starts a line with a bracketed number, so that no text can pose as a choice.
func render(cards []chat.Card) string {
	texts := make([]string, len(cards))
	for i, card := range cards {
		var lines []string
		add := func(prefix, text string) {
			for line := range strings.Lines(text) {
				lines = append(lines, prefix+strings.TrimSuffix(line, "\n"))
			}
		}
		if card.Title != "" {
			add("", "【"+card.Title+"】")
		}
		add("", card.Subtitle)
		add("│ ", card.Quote)
		for _, line := range card.Lines {
			if strings.HasPrefix(line, "[") {
				line = "│ " + line
			}
			add("", line)
		}
		add("│ ", card.Body)
		add("", card.Foot)
		for _, choice := range card.Choices {
			line := fmt.Sprintf("[%d] %s", choice.Number, choice.Label)
			if choice.Words != "" {
				line += fmt.Sprintf(" (%d: %s)", choice.Number, choice.Words)
			}
			add("", line)
		}
		texts[i] = strings.Join(lines, "\n")
	}
	return strings.Join(texts, "\n\n")
}

func length(text string) int { return len(utf16.Encode([]rune(text))) }

// split cuts a text into messages, between lines. No card has a line longer than a message.
func split(text string) (parts []string) {
	start, end, units := 0, 0, 0
	for line := range strings.Lines(text) {
		if units += length(line); units > longestText && end > start {
			parts, start, units = append(parts, text[start:end-1]), end, length(line)
		}
		end += len(line)
	}
	return append(parts, text[start:])
}
