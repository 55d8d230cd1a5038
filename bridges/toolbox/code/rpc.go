package code

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"troika/router/run"
)

type object = map[string]any

// position counts lines from 0, and columns in UTF-16 code units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct{ Start position }

// location is also a LocationLink, which some servers send unasked.
type location struct {
	URI, TargetURI              string
	Range, TargetSelectionRange span
}

// locations is a result that may be null, one location or a list.
type locations []location

func (l *locations) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		data = []byte("[" + string(data) + "]")
	}
	return json.Unmarshal(data, (*[]location)(l))
}

// documentSymbol is also the older, flat SymbolInformation.
type documentSymbol struct {
	Name, ContainerName string
	Kind                int
	SelectionRange      *span
	Location            location
	Children            []documentSymbol
}

// kinds are the protocol's, which count from 1.
const kinds = "file module namespace package class method property field constructor enum interface function variable constant " +
	"string number boolean array object key null enum-member struct event operator type-parameter"

func kindName(kind int) string {
	if names := strings.Fields(kinds); kind >= 1 && kind <= len(names) {
		return names[kind-1]
	}
	return "symbol"
}

// hoverText reads a string, a marked string, markup or a list of them.
func hoverText(contents any) string {
	switch contents := contents.(type) {
	case string:
		return contents
	case object:
		return hoverText(contents["value"])
	case []any:
		var parts []string
		for _, part := range contents {
			parts = append(parts, hoverText(part))
		}
		return strings.Join(parts, "\n")
	}
	return ""
}

func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return uri
	}
	if drive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive)
	}
	return filepath.FromSlash(parsed.Path)
}

// dial speaks to a language server. Whatever it asks for, such as an edit, it gets nothing.
func dial(process run.Process) *jsonrpc2.Conn {
	streams := struct {
		io.Reader
		io.WriteCloser
	}{process.Stdout(), process.Stdin()}
	refuse := jsonrpc2.HandlerWithError(func(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		var asked struct{ Items []any }
		if request.Method == "workspace/configuration" && request.Params != nil && json.Unmarshal(*request.Params, &asked) == nil {
			return make([]any, len(asked.Items)), nil
		}
		return nil, nil
	})
	return jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(streams, jsonrpc2.VSCodeObjectCodec{}),
		jsonrpc2.AsyncHandler(refuse), jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
}
