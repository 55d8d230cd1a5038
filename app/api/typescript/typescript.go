// Package typescript writes the frontend's types from the engine's operations.
// After a change to one of those types, run: go test ./app/api/typescript -update
package typescript

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"troika/app/api"
)

// preferred packages keep a type's own name when two share it. The other gets its package's name in front.
var preferred = []string{"task", "diff", "router", "route", "cost", "run", "approval", "config"}

// mayBeEmpty lists the enumerations whose zero value means something.
var mayBeEmpty = []string{"task.Outcome", "task.Verdict", "cost.Billing", "route.Layer"}

type generator struct {
	source *source
	// names holds every type that is declared.
	names map[reflect.Type]string
}

// Generate returns the declarations for operations whose types live in the module at root.
func Generate(root string, ops []api.Description) (string, error) {
	g := &generator{source: newSource(root), names: map[reflect.Type]string{}}
	// The first pass finds the types, so that the second can call each by its final name.
	g.operations(ops)
	types := g.name()

	var out strings.Builder
	out.WriteString("// Code generated from the engine's Go types by `go test ./app/api/typescript -update`. DO NOT EDIT.\n")
	fmt.Fprintf(&out, "\nexport interface Operations {\n%s}\n", g.operations(ops))
	for _, t := range types {
		if t.Kind() == reflect.Struct {
			fmt.Fprintf(&out, "\nexport interface %s {\n%s}\n", g.names[t], strings.Join(g.fields(t), ""))
			continue
		}
		values := g.source.constants(t)
		if slices.Contains(mayBeEmpty, t.String()) {
			values = append(values, `""`)
		}
		fmt.Fprintf(&out, "\nexport type %s = %s\n", g.names[t], strings.Join(values, " | "))
	}
	return out.String(), g.source.err
}

func (g *generator) operations(ops []api.Description) string {
	var lines []string
	for _, op := range ops {
		lines = append(lines, fmt.Sprintf("  %s: { params: %s; result: %s }\n", op.Name, g.nullable(op.Params), g.nullable(op.Result)))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// name settles each type's name, and returns the types in the order of those.
func (g *generator) name() []reflect.Type {
	rank := func(t reflect.Type) uint { return uint(slices.Index(preferred, path.Base(t.PkgPath()))) } // absent is last
	types := slices.SortedFunc(maps.Keys(g.names), func(a, b reflect.Type) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.PkgPath(), b.PkgPath()))
	})
	taken := map[string]bool{}
	for _, t := range types {
		name := t.Name()
		if pkg := path.Base(t.PkgPath()); taken[name] {
			name = strings.ToUpper(pkg[:1]) + pkg[1:] + name
		}
		g.names[t], taken[name] = name, true
	}
	slices.SortFunc(types, func(a, b reflect.Type) int { return cmp.Compare(g.names[a], g.names[b]) })
	return types
}

// nullable is typeOf where encoding/json writes a nil as null.
func (g *generator) nullable(t reflect.Type) string {
	if slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, t.Kind()) {
		return g.typeOf(t) + " | null"
	}
	return g.typeOf(t)
}

func (g *generator) typeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return g.typeOf(t.Elem())
	case reflect.Bool:
		return "boolean"
	case reflect.Interface:
		return "unknown"
	case reflect.Map:
		return "Record<string, " + g.typeOf(t.Elem()) + ">"
	case reflect.Slice, reflect.Array:
		if t.Elem().Kind() == reflect.Uint8 {
			return "string" // base64
		}
		return g.typeOf(t.Elem()) + "[]"
	case reflect.String:
		if len(g.source.constants(t)) == 0 {
			return "string"
		}
		return g.declare(t)
	case reflect.Struct:
		if t == reflect.TypeFor[time.Time]() {
			return "string"
		}
		if t.Name() != "" {
			return g.declare(t)
		}
		if fields := g.fields(t); len(fields) > 0 {
			return "{\n" + strings.Join(fields, "") + "  }"
		}
		return "Record<string, never>"
	}
	return "number"
}

func (g *generator) declare(t reflect.Type) string {
	if _, known := g.names[t]; !known {
		if g.names[t] = t.Name(); t.Kind() == reflect.Struct {
			g.fields(t)
		}
	}
	return g.names[t]
}

// fields returns a line for each field that encoding/json writes, those of embedded structs included.
func (g *generator) fields(t reflect.Type) []string {
	var lines []string
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			lines = append(lines, g.fields(field.Type)...)
		case name == "-" || !field.IsExported():
		case strings.Contains(options, "omit"):
			lines = append(lines, fmt.Sprintf("  %s?: %s\n", cmp.Or(name, field.Name), g.typeOf(field.Type)))
		default:
			lines = append(lines, fmt.Sprintf("  %s: %s\n", cmp.Or(name, field.Name), g.nullable(field.Type)))
		}
	}
	if len(lines) == 0 && t.Name() != "" {
		return []string{"  [key: string]: never\n"}
	}
	return lines
}
