package meter

import (
	"bytes"
	"cmp"
	"encoding/json"

	"troika/router/cost"
)

// counter finds the usage in one reply, which is a JSON document or a stream of
// server-sent events. It goes by the bytes: not every server labels its streams.
type counter struct {
	report func(model string, reply cost.Tokens)
	// missed, if set, hears of a model's reply that gave no usage.
	missed func()
	// held is the document so far, or the stream's unfinished line.
	held     []byte
	first    byte
	model    string
	counts   counts
	reported bool
}

func (c *counter) feed(chunk []byte) {
	if c.first == 0 {
		if chunk = bytes.TrimLeft(chunk, " \t\r\n"); len(chunk) == 0 {
			return
		}
		c.first = chunk[0]
	}
	for !c.isDocument() {
		line, rest, whole := bytes.Cut(chunk, []byte("\n"))
		if !whole {
			break
		}
		if len(c.held) > 0 {
			line = append(c.held, line...)
			c.held = line[:0]
		}
		c.readLine(line)
		chunk = rest
	}
	if len(c.held) < maxHeld {
		c.held = append(c.held, chunk...)
	}
}

func (c *counter) isDocument() bool { return c.first == '{' || c.first == '[' }

func (c *counter) readLine(line []byte) {
	data, ok := bytes.CutPrefix(line, []byte("data:"))
	if !ok {
		return
	}
	// Most events are text, and parsing them would be nearly all of the meter's work.
	if c.model == "" && bytes.Contains(data, []byte(`"model"`)) ||
		bytes.Contains(data, []byte(`_tokens"`)) || bytes.Contains(data, []byte(`TokenCount"`)) || bytes.Contains(data, []byte(`"message_stop"`)) {
		var event envelope
		_ = json.Unmarshal(data, &event) // a field of another type leaves the rest usable
		c.read(&event)
		if event.Type == "message_stop" || event.Type == "response.completed" {
			c.flush()
		}
	} else if string(bytes.TrimSpace(data)) == "[DONE]" {
		c.flush()
	}
}

func (c *counter) read(e *envelope) {
	if e == nil {
		return
	}
	c.model = cmp.Or(e.Model, e.ModelVersion, c.model)
	c.counts.update(e.Usage)
	c.counts.update(e.UsageMetadata)
	c.read(e.Message)
	c.read(e.Response)
	for _, choice := range e.Choices {
		c.counts.update(choice.Usage)
	}
}

// finish counts what is left at the reply's end. It may be repeated.
func (c *counter) finish() {
	var events []*envelope
	switch c.first {
	case '{':
		events = []*envelope{{}}
		_ = json.Unmarshal(c.held, events[0])
	case '[':
		_ = json.Unmarshal(c.held, &events)
	default:
		c.readLine(c.held)
	}
	c.held = nil
	for _, event := range events {
		c.read(event)
	}
	if c.flush(); !c.reported && c.model != "" && c.missed != nil {
		c.reported = true
		c.missed()
	}
}

// flush reports at a stream's last event, because a harness may send its next
// request before the connection ends, and the budget must be up to date by then.
func (c *counter) flush() {
	if tokens := c.counts.tokens(); !c.reported && tokens != (cost.Tokens{}) {
		c.reported = true
		c.report(c.model, tokens)
	}
}
