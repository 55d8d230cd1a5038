package acp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"troika/bridges/harness"
	"troika/router/approval"
)

// otherSuffix marks the field that oh-my-pi adds to a question for an answer in the user's own words.
const otherSuffix = "__other"

// elicit fills in an agent's form, a question for each field.
func (c *conversation) elicit(ctx context.Context, form object) object {
	fields, message := form.Section("requestedSchema", "properties"), form.Text("message")
	if slices.Equal(choices(fields.Section("value")), []string{"Approve", "Deny"}) {
		return c.approveByForm(ctx, message)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool { return strings.HasSuffix(name, otherSuffix) })
	if len(names) == 0 {
		return object{"action": "decline"}
	}
	content := object{}
	for _, name := range names {
		field := fields.Section(name)
		question := approval.Request{Kind: approval.Question, Tool: "question", Detail: message, Options: choices(field)}
		if len(names) > 1 {
			question.Detail = cmp.Or(field.Text("title"), name) + "\n" + message
		}
		answer, answered := c.ask(ctx, question)
		if !answered || !answer.Allow {
			c.noteDenial(harness.Reply(answer))
			return object{"action": "decline"}
		}
		text := harness.Reply(answer)
		if len(question.Options) > 0 && !slices.Contains(question.Options, text) {
			if fields[name+otherSuffix] != nil {
				content[name+otherSuffix] = text
				continue
			}
			c.steer(ctx, "The user's answer is none of your options: "+text)
		}
		content[name] = typed(field.Text("type"), text)
	}
	return object{"action": "accept", "content": content}
}

// approveByForm serves oh-my-pi, which asks in a form about every tool but its shell.
func (c *conversation) approveByForm(ctx context.Context, message string) object {
	head, detail, _ := strings.Cut(message, "\n")
	request := approval.Request{Kind: approval.Tool, Tool: strings.TrimPrefix(head, "Allow tool: "), Detail: cmp.Or(detail, head)}
	if head == "Allow a subagent's command" { // from Troika's own extension
		request = (&toolCall{name: "bash", Kind: "execute", RawInput: harness.ParseSettings([]byte(detail))}).request(c.Tree)
	}
	if answer, answered := c.ask(ctx, request); answered && answer.Allow {
		return object{"action": "accept", "content": object{"value": "Approve"}}
	}
	return object{"action": "decline"}
}

func choices(field object) (values []string) {
	if items := field.Section("items"); items != nil {
		field = items
	}
	listed, _ := field["enum"].([]any)
	for _, value := range listed {
		if text, ok := value.(string); ok {
			values = append(values, text)
		}
	}
	for _, option := range slices.Concat(field.List("oneOf"), field.List("anyOf")) {
		values = append(values, option.Text("const"))
	}
	if field.Text("type") == "boolean" {
		return []string{"yes", "no"}
	}
	return values
}

func typed(kind, text string) any {
	switch kind {
	case "array":
		return []string{text}
	case "boolean":
		return strings.EqualFold(text, "yes")
	case "number", "integer":
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
	}
	return text
}
