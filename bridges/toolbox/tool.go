package toolbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"troika/bridges/harness"
	"troika/router/approval"
)

// tool is one thing behind the gateway.
type tool struct {
	// name is group.tool or server.tool.
	name, description string
	schema            func() any
	// prepare checks the arguments and says what they would do. It changes nothing.
	prepare func(arguments json.RawMessage) (action, error)
}

// action is a call that is ready to run, once its request is allowed.
type action struct {
	// request, where it is left empty, is filled with the tool's name and arguments.
	request approval.Request
	run     func(context.Context) (output, error)
}

// output is what a call returns.
type output struct {
	text   string
	media  []mcp.Content
	failed bool
	// paged says that the tool has kept the text short itself.
	paged bool
	// script is where a script was kept.
	script string
}

// define makes one of the toolbox's own tools. The fields of Arguments are its
// schema: one is required unless it is omitempty, and the jsonschema tag describes it.
func define[Arguments any](name, description string, prepare func(Arguments) (action, error)) tool {
	return tool{name, description, func() any { return schemaOf[Arguments]() }, func(raw json.RawMessage) (action, error) {
		arguments, err := decode[Arguments](raw)
		if err != nil {
			return action{}, fmt.Errorf("%w; describe %s shows its arguments", err, name)
		}
		return prepare(arguments)
	}}
}

func schemaOf[Arguments any]() *jsonschema.Schema {
	schema, err := jsonschema.For[Arguments](nil)
	if err != nil {
		panic(err) // only for a type that JSON cannot hold
	}
	return schema
}

// decode refuses a missing argument and an unknown one, either of which would quietly change what a call does.
func decode[Arguments any](raw json.RawMessage) (arguments Arguments, err error) {
	resolved, err := schemaOf[Arguments]().Resolve(nil)
	if err != nil {
		return arguments, err
	}
	var given map[string]any
	if err = json.Unmarshal(raw, &given); err == nil {
		err = resolved.Validate(given)
	}
	if err == nil {
		err = json.Unmarshal(raw, &arguments)
	}
	return arguments, err
}

// canonical gives equal arguments equal bytes. It also takes an object that a model has written as a string.
func canonical(raw json.RawMessage) (json.RawMessage, error) {
	var quoted string
	if json.Unmarshal(raw, &quoted) == nil {
		raw = json.RawMessage(quoted)
	}
	object := map[string]any{}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if len(raw) > 0 && decoder.Decode(&object) != nil {
		return nil, fmt.Errorf("the arguments must be a JSON object, not %.80s", raw)
	}
	return json.RawMessage(harness.Compact(object)), nil
}

// answering is the run of an action whose result is text.
func answering(answer func(context.Context) (string, error)) func(context.Context) (output, error) {
	return func(ctx context.Context) (output, error) {
		text, err := answer(ctx)
		return output{text: text}, err
	}
}
