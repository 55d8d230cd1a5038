package config

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write docs/config.schema.json again")

func TestSchemaIsCurrent(t *testing.T) {
	const path = "../../docs/config.schema.json"
	data, err := Schema()
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile(path, data, 0o644))
	}
	require.JSONEq(t, string(data), contentOf(t, path), "run: go test ./router/config -run Schema -update")
}

func TestSchemaAgreesWithTheDecoder(t *testing.T) {
	data, err := Schema()
	require.NoError(t, err)
	var parsed jsonschema.Schema
	require.NoError(t, json.Unmarshal(data, &parsed))
	resolved, err := parsed.Resolve(nil)
	require.NoError(t, err)
	for text, valid := range map[string]bool{
		contentOf(t, "testdata/copied.yaml"): true, "checks: [a, {run: b}]": true,
		"prefr: cost": false, "prefer: cheap": false, "max_attempts: 0": false,
	} {
		var document map[string]any
		require.NoError(t, DecodeYAML("f", []byte(text), &document))
		require.Equal(t, valid, resolved.Validate(document) == nil, text)
		require.Equal(t, valid, DecodeYAML("f", []byte(text), &Config{}) == nil, text)
	}
}

func TestManualNamesEveryTopKey(t *testing.T) {
	manual := contentOf(t, "../../docs/configuration.md")
	for _, key := range keysOf(fieldsOf(reflect.TypeFor[Config]())) {
		require.Contains(t, manual, "`"+key+"`")
	}
}
