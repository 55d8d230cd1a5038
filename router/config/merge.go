package config

import (
	"reflect"
	"slices"
)

// mergeInto lays the keys that this file sets over the settings so far.
func (l *layer) mergeInto(merged *Config) {
	for name, adapter := range l.config.Adapters {
		// Another kind is another program, which must not inherit the first one's key.
		if adapter.Kind != "" && adapter.Kind != merged.Adapters[name].Kind {
			delete(merged.Adapters, name)
		}
	}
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
		earlier := into.Interface().([]string)
		added := keep(from.Interface().([]string), earlier, false)
		into.Set(reflect.ValueOf(append(earlier, added...)))
	case how == "intersect":
		into.Set(reflect.ValueOf(keep(into.Interface().([]string), from.Interface().([]string), true)))
	default:
		into.Set(from)
	}
}

// keep returns the items that are in other, or those that are not. An empty result
// is not nil, since no vendors differs from any vendor.
func keep(items, other []string, present bool) []string {
	return slices.DeleteFunc(append([]string{}, items...), func(item string) bool {
		return slices.Contains(other, item) != present
	})
}
