package config

import (
	"encoding/json"
	"reflect"
	"strings"
)

type schema = map[string]any

// Schema returns the JSON Schema of a config file, for editors to complete and check it.
func Schema() ([]byte, error) {
	root := schemaOf(reflect.TypeFor[Config](), "")
	root["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	root["title"] = "Troika configuration"
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

func schemaOf(t reflect.Type, tag reflect.StructTag) schema {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), tag)
	case reflect.Struct:
		return structSchema(t)
	case reflect.Map:
		return schema{"type": []string{"object", "null"}, "additionalProperties": schemaOf(t.Elem(), "")}
	case reflect.Slice:
		types := []string{"array", "null"}
		if t.Elem().Kind() == reflect.String || isFlexible(t.Elem()) {
			types = append(types, "string")
		}
		return schema{"type": types, "items": schemaOf(t.Elem(), tag)}
	case reflect.Interface:
		return schema{}
	case reflect.Bool:
		return schema{"type": "boolean"}
	case reflect.String:
		if enum := tag.Get("enum"); enum != "" {
			return schema{"enum": append(strings.Split(enum, ","), "")}
		}
		return schema{"type": []string{"string", "number", "boolean"}}
	case reflect.Float32, reflect.Float64:
		if tag.Get("format") == "positive" {
			return schema{"type": "number", "exclusiveMinimum": 0}
		}
		return schema{"type": "number", "minimum": leastOf(tag)}
	}
	if enum := tag.Get("enum"); enum != "" {
		return schema{"enum": json.RawMessage("[" + enum + "]")}
	}
	return schema{"type": "integer", "minimum": leastOf(tag)}
}

func structSchema(t reflect.Type) schema {
	types, properties := []string{"object", "null"}, schema{}
	if isFlexible(t) {
		types = append(types, "string")
	}
	var required []string
	for _, f := range fieldsOf(t) {
		property := schemaOf(f.Type, f.Tag)
		if f.Tag.Get("scope") == "user" {
			property["description"] = "Only in the user's own config.yaml."
		}
		if f.required() {
			required = append(required, f.key)
		}
		properties[f.key] = property
	}
	object := schema{"type": types, "properties": properties, "additionalProperties": false}
	if required != nil {
		object["required"] = required
	}
	return object
}

func isFlexible(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[flexible]())
}
