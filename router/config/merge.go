package config

import (
	"reflect"
	"slices"
	"strings"
)

// mergeInto lays the keys that this file sets over the settings so far.
func (l *layer) mergeInto(merged *Config) {
	for name, adapter := range l.config.Adapters {
		// Another kind is another program, which must not inherit the first one's key.
		if adapter.Kind != "" && adapter.Kind != merged.Adapters[name].Kind {
			delete(merged.Adapters, name)
		}
	}
	merged.adapterOrder = Unite(merged.adapterOrder, l.names["adapters"])
	l.merge(reflect.ValueOf(merged).Elem(), reflect.ValueOf(l.config), "", "")
}

func (l *layer) merge(into, from reflect.Value, path, how string) {
	switch kind := into.Kind(); {
	case kind == reflect.Struct:
		for _, f := range fieldsOf(into.Type()) {
			if key := join(path, f.key); l.lines[key] > 0 {
				l.merge(into.FieldByIndex(f.Index), from.FieldByIndex(f.Index), key, f.Tag.Get("merge"))
			}
		}
	case into.IsZero():
		into.Set(from)
	case kind == reflect.Pointer:
		l.merge(into.Elem(), from.Elem(), path, how)
	case kind == reflect.Map:
		for key, entry := range from.Seq2() {
			if earlier := into.MapIndex(key); earlier.IsValid() && entry.Kind() == reflect.Struct && how != "entries" {
				both := reflect.New(entry.Type()).Elem()
				both.Set(earlier)
				l.merge(both, entry, join(path, key.String()), "")
				entry = both
			}
			into.SetMapIndex(key, entry)
		}
	case how == "first":
		into.Set(reflect.AppendSlice(from, into))
	case how == "unite":
		into.Set(reflect.ValueOf(Unite(into.Interface().([]string), from.Interface().([]string))))
	case how == "intersect":
		into.Set(reflect.ValueOf(intersect(into.Interface().([]string), from.Interface().([]string))))
	default:
		into.Set(from)
	}
}

// Unite adds the later items that the earlier list lacks.
func Unite(earlier, later []string) []string {
	has := make(map[string]bool, len(earlier))
	for _, item := range earlier {
		has[item] = true
	}
	return append(slices.Clip(earlier), slices.DeleteFunc(slices.Clone(later), func(item string) bool { return has[item] })...)
}

// intersect ignores case, as routing does. An empty result is not nil, since no vendors differs from any vendor.
func intersect(earlier, later []string) []string {
	return slices.DeleteFunc(append([]string{}, earlier...), func(item string) bool {
		return !slices.ContainsFunc(later, func(other string) bool { return strings.EqualFold(item, other) })
	})
}
