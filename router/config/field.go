package config

import (
	"reflect"
	"strings"
	"sync"
)

// field is a struct field under the key that a file gives it.
type field struct {
	key string
	reflect.StructField
}

func (f field) required() bool { return f.Tag.Get("required") == "true" }

var fieldCache sync.Map

// fieldsOf lists the fields that have a json name, those of embedded structs included.
func fieldsOf(structure reflect.Type) []field {
	if cached, ok := fieldCache.Load(structure); ok {
		return cached.([]field)
	}
	var fields []field
	for _, f := range reflect.VisibleFields(structure) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
			fields = append(fields, field{key, f})
		}
	}
	fieldCache.Store(structure, fields)
	return fields
}

func keysOf(fields []field) []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	return keys
}
