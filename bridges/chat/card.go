package chat

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"troika/router/visible"
)

// Card is one thing to show, in no service's format. By the time that a Transport
// has it, every text in it is masked and holds no markup.
type Card struct {
	Title    string `json:"title,omitempty"`
	Subtitle string `json:"subtitle,omitempty"`
	Tone     Tone   `json:"tone,omitempty"`
	// Lines are Troika's own, one line each. Quote and Body are others' words, and may be several.
	Lines []string `json:"lines,omitempty"`
	Quote string   `json:"quote,omitempty"`
	Body  string   `json:"body,omitempty"`
	// Syntax is that of Body: diff, text, or empty for prose.
	Syntax  string   `json:"syntax,omitempty"`
	Choices []Choice `json:"choices,omitempty"`
	// Foot follows the body.
	Foot string `json:"foot,omitempty"`
	// Typed introduces the choices' numbers, where they also have buttons.
	Typed string `json:"typed,omitempty"`
	file  *File
}

// Tone is the colour of a card or a choice.
type Tone string

// The tones. The zero value is neutral.
const (
	Busy   Tone = "busy"
	Urgent Tone = "urgent"
	Good   Tone = "good"
	Bad    Tone = "bad"
)

// Choice is a button, or a number to reply with.
type Choice struct {
	// Number is given as the card is sent, and stands for this choice on this card alone.
	Number int    `json:"number,omitempty"`
	Label  string `json:"label"`
	Tone   Tone   `json:"tone,omitempty"`
	// Words, when set, says what may be typed with it.
	Words  string `json:"words,omitempty"`
	Action action `json:"action"`
}

// NeedsWords reports whether the choice means nothing without them.
func (c Choice) NeedsWords() bool { return c.Action.needsWords() }

// File is a text too long for a card.
type File struct{ Name, Content string }

const (
	longestLine  = 200
	longestLabel = 60
	longestQuote = 500
)

// clean makes any text fit to leave: no secret, hidden character, mention, link or code fence.
func (c *conversation) clean(text string) string {
	var inert strings.Builder
	previous := ' '
	for _, r := range visible.Text(c.service.Mask(text)) {
		opensTag := previous == '<' && (unicode.IsLetter(r) || r == '/')
		if opensTag || previous == ']' && r == '(' || previous == '`' && r == '`' {
			inert.WriteRune('\u200b')
		}
		inert.WriteRune(r)
		previous = r
	}
	return inert.String()
}

func (c *conversation) line(text string, limit int) string {
	return clip(strings.Join(strings.Fields(c.clean(text)), " "), limit)
}

// seal cleans all of a card but its Body, which was cleaned before it was cut into pages.
func (c *conversation) seal(card Card) Card {
	card.Title, card.Subtitle = c.line(card.Title, longestLine), c.line(card.Subtitle, longestLine)
	card.Quote = clip(strings.TrimSpace(c.clean(card.Quote)), longestQuote)
	card.Lines, card.Choices = slices.Clone(card.Lines), slices.Clone(card.Choices)
	total := 0
	for i, line := range card.Lines {
		card.Lines[i] = c.line(line, longestLine)
		total += utf8.RuneCountInString(card.Lines[i])
	}
	if total > c.provider.Room { // many long lines together would pass the service's limit
		for i, line := range card.Lines {
			card.Lines[i] = clip(line, c.provider.Room/len(card.Lines))
		}
	}
	for i, choice := range card.Choices {
		card.Choices[i].Label = c.line(choice.Label, longestLabel)
		card.Typed = c.say(orTypeNumber)
	}
	return card
}

// turnTo gives a card the page of text that starts at turn's offset, and a
// choice that turns to the next. It reports whether that was the last page.
func (c *conversation) turnTo(card *Card, text string, turn action) (last bool) {
	text = strings.TrimRight(c.clean(text), "\n")
	rest := text[min(turn.Offset, len(text)):]
	card.Body = page(rest, c.provider.Room)
	if rest = rest[len(card.Body):]; rest == "" {
		return true
	}
	card.Body, turn.Offset = strings.TrimSuffix(card.Body, "\n"), len(text)-len(rest)
	card.Foot = c.say(moreToCome, utf8.RuneCountInString(rest))
	card.Choices = append(card.Choices, Choice{Label: c.say(nextPage), Action: turn})
	return false
}

// page returns the start of text that fits room, in whole lines where it can.
func page(text string, room int) string {
	const lineCost = 3 // a service may mark each line as quoted
	for i, r := range text {
		if room--; r == '\n' {
			room -= lineCost
		}
		if room >= 0 {
			continue
		}
		if end := strings.LastIndexByte(text[:i], '\n'); end > i/2 {
			return text[:end+1]
		}
		return text[:i]
	}
	return text
}

func clip(text string, limit int) string {
	if start := page(text, limit); start != text {
		return strings.TrimSpace(start) + "…"
	}
	return text
}

// digest names a plain value by its content.
func digest(value any) string {
	encoded, _ := json.Marshal(value) // plain values always encode
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}
