package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// DecodeYAML reads a file that a user wrote into a pointer, by its json tags. It is
// strict: an unknown or repeated key, or a value of the wrong sort, is an *Error with
// name as its file. A value below the top that has a Validate method must pass it.
func DecodeYAML(name string, data []byte, into any) error {
	_, err := decode(name, data, into)
	return err
}

// decoder fills Go values from one file, and remembers where each stood.
type decoder struct {
	file string
	// lines holds the line of each key that has a value, by its dotted path.
	lines map[string]int
	// names holds the keys of each map in the file's order, by the map's path.
	names map[string][]string
	// secrets are the credentials that the file's templates use.
	secrets []secretUse
	// steps and depth bound what aliases may expand to.
	steps, depth int
}

const maxDepth = 64

func decode(name string, data []byte, into any) (*decoder, error) {
	text, document, err := parseFile(name, data)
	if err != nil {
		return nil, err
	}
	d := &decoder{file: name, lines: map[string]int{}, names: map[string][]string{}, steps: 100_000 + 4*len(text)}
	if document == nil {
		return d, nil
	}
	return d, d.value(document.Content[0], reflect.ValueOf(into).Elem(), slot{})
}

// slot is a position in the schema, with the tags that apply there.
type slot struct {
	path string
	tag  reflect.StructTag
	// template holds for everything below a field with that format.
	template bool
}

func (s slot) name() string { return cmp.Or(s.path, "the file") }

func (s slot) key(name string, tag reflect.StructTag) slot {
	return slot{join(s.path, name), tag, s.template || tag.Get("format") == "template"}
}

func (s slot) item(index int) slot {
	s.path = fmt.Sprintf("%s[%d]", s.path, index+1)
	return s
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func (d *decoder) at(node *yaml.Node) place { return place{d.file, node.Line} }

// flexible is a type that a file may write in more than one form.
type flexible interface {
	UnmarshalYAML(unmarshal func(any) error) error
}

func (d *decoder) value(node *yaml.Node, into reflect.Value, at slot) error {
	node, err := d.enter(node)
	defer d.leave()
	if err != nil || isNull(node) {
		return err
	}
	for into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	target := into.Addr().Interface()
	if custom, ok := target.(flexible); ok {
		err = custom.UnmarshalYAML(func(form any) error { return d.value(node, reflect.ValueOf(form).Elem(), at) })
	} else {
		err = d.byKind(node, into, at)
	}
	if checked, ok := target.(interface{ Validate() error }); ok && err == nil && at.path != "" {
		if err := checked.Validate(); err != nil {
			return d.at(node).errorf("%s: %v", at.path, err)
		}
	}
	return err
}

// enter follows an alias, and refuses those that loop or multiply.
func (d *decoder) enter(node *yaml.Node) (*yaml.Node, error) {
	d.steps--
	d.depth++
	if d.steps < 0 || d.depth > maxDepth {
		return nil, d.at(node).errorf("the file nests or repeats itself too much; write the values out in place of aliases")
	}
	return cmp.Or(node.Alias, node), nil
}

func (d *decoder) leave() { d.depth-- }

func (d *decoder) byKind(node *yaml.Node, into reflect.Value, at slot) error {
	switch into.Kind() {
	case reflect.Struct:
		return d.structure(node, into, at)
	case reflect.Map:
		return d.table(node, into, at)
	case reflect.Slice:
		return d.list(node, into, at)
	case reflect.Interface:
		return d.anything(node, into, at)
	}
	return d.scalar(node, into, at)
}

func (d *decoder) structure(node *yaml.Node, into reflect.Value, at slot) error {
	pairs, err := d.pairs(node, at)
	if err != nil {
		return err
	}
	fields := fieldsOf(into.Type())
	for _, pair := range pairs {
		index := slices.IndexFunc(fields, func(f field) bool { return f.key == pair.key.Value })
		if index < 0 {
			return d.at(pair.key).unknown("key", pair.key.Value, at.path, keysOf(fields))
		}
		if err := d.entry(pair, into.FieldByIndex(fields[index].Index), at.key(pair.key.Value, fields[index].Tag)); err != nil {
			return err
		}
	}
	for _, f := range fields {
		if f.required() && d.lines[join(at.path, f.key)] == 0 {
			return d.at(node).errorf("%s has no %s; add it", at.name(), f.key)
		}
	}
	return nil
}

func (d *decoder) table(node *yaml.Node, into reflect.Value, at slot) error {
	pairs, err := d.pairs(node, at)
	if err != nil {
		return err
	}
	into.Set(reflect.MakeMapWithSize(into.Type(), len(pairs)))
	for _, pair := range pairs {
		value := reflect.New(into.Type().Elem()).Elem()
		if isNull(pair.value) && value.Kind() == reflect.Struct {
			// A bare name is an entry with nothing set.
			pair.value = &yaml.Node{Kind: yaml.MappingNode, Line: pair.key.Line}
		}
		if err := d.entry(pair, value, at.key(pair.key.Value, "")); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(pair.key.Value).Convert(into.Type().Key()), value)
		d.names[at.path] = append(d.names[at.path], pair.key.Value)
	}
	return nil
}

func (d *decoder) entry(pair pair, into reflect.Value, at slot) error {
	if !isNull(pair.value) {
		d.lines[at.path] = pair.key.Line
	}
	return d.value(pair.value, into, at)
}

// wideCommas part a list in Chinese, but not in YAML.
const wideCommas = "，、"

// list takes one value without brackets as a list of one.
func (d *decoder) list(node *yaml.Node, into reflect.Value, at slot) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		// Read as one, "a, b" would be a deny rule or a keyword that never matches.
		if node.Kind != yaml.ScalarNode || strings.ContainsAny(node.Value, ","+wideCommas) {
			return d.at(node).errorf("%s must be a list; write [a, b], or start each line with a dash", at.name())
		}
		items = []*yaml.Node{node}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if isNull(item) && into.Type().Elem().Kind() != reflect.Interface {
			return d.at(item).errorf("%s has an empty item; fill it in, quote it or remove it", at.name())
		}
		if node.Style&yaml.FlowStyle != 0 && item.Style == 0 && strings.ContainsAny(item.Value, wideCommas) {
			return d.at(item).errorf("%s has a Chinese comma in %.80q; part the items with a plain one, or quote this one", at.name(), item.Value)
		}
		if err := d.value(item, into.Index(i), at.item(i)); err != nil {
			return err
		}
	}
	return nil
}

// anything decodes to the types that encoding/json would choose, and int.
func (d *decoder) anything(node *yaml.Node, into reflect.Value, at slot) error {
	var form any = new(string)
	switch {
	case node.Kind == yaml.MappingNode:
		form = new(map[string]any)
	case node.Kind == yaml.SequenceNode:
		form = new([]any)
	case slices.Contains([]string{"!!bool", "!!int", "!!float"}, node.ShortTag()):
		if node.Decode(into.Addr().Interface()) == nil {
			return nil
		}
	}
	value := reflect.ValueOf(form).Elem()
	err := d.byKind(node, value, at)
	into.Set(value)
	return err
}

type pair struct{ key, value *yaml.Node }

// pairs lists a mapping's own entries, then those that it takes in with <<.
func (d *decoder) pairs(node *yaml.Node, at slot) ([]pair, error) {
	node, err := d.enter(node)
	defer d.leave()
	if err != nil {
		return nil, err
	}
	if node.Kind != yaml.MappingNode {
		return nil, d.at(node).errorf(`%s must hold keys and values; write each as "key: value", with a plain colon and a space`, at.name())
	}
	var pairs []pair
	var sources []*yaml.Node
	seen := map[string]int{}
	for entry := range slices.Chunk(node.Content, 2) {
		key, value := entry[0], entry[1]
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, d.at(key).errorf("%s has a key that is not text; put a value that starts with {{ in quotes", at.name())
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		case key.ShortTag() == "!!merge":
			sources = append(sources, value)
		case seen[key.Value] > 0:
			return nil, d.at(key).errorf("%s is already set on line %d; keep one of the two", join(at.path, key.Value), seen[key.Value])
		default:
			seen[key.Value] = key.Line
			pairs = append(pairs, pair{key, value})
		}
	}
	for _, source := range sources {
		inherited, err := d.pairs(source, at)
		if err != nil {
			return nil, err
		}
		d.steps -= len(inherited)
		for _, pair := range inherited {
			if seen[pair.key.Value] == 0 {
				seen[pair.key.Value] = pair.key.Line
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs, nil
}
