package config

import (
	"errors"
	"slices"
)

// vetChange refuses new content that is not valid, or that takes away what another setting needs.
func vetChange(path string, before, after []byte) error {
	now, err := decodeLayer(path, after)
	was, broken := decodeLayer(path, before)
	if broken != nil {
		return err
	}
	if err == nil {
		err = now.missesFrom(was)
	}
	// The fault is in the change, and its line will never be in the file.
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.File, fault.Line = "", 0
	}
	return err
}

// missesFrom finds what the file still needs of its earlier self. What it never had may come from another file.
func (l *layer) missesFrom(was *layer) error {
	for _, use := range l.secrets {
		_, had := was.config.Credentials[use.name]
		if _, has := l.config.Credentials[use.name]; had && !has {
			return use.errorf("%s is still used by %s; change that first", use.name, use.path)
		}
	}
	for name, adapter := range was.config.Adapters {
		if _, has := l.config.Adapters[name]; has || adapter.Kind == "" {
			continue
		}
		if at := slices.IndexFunc(l.config.Rules, func(rule Rule) bool { return slices.Contains(rule.Target().adapters(), name) }); at >= 0 {
			return place{}.errorf("%s is still used by rule %d; change that first", name, at+1)
		}
	}
	if (&Loaded{Config: was.config}).check() != nil {
		return nil //nolint:nilerr // the change did not cause it
	}
	return (&Loaded{Config: l.config}).check()
}
