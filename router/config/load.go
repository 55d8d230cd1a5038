package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
)

// MaxFileSize is the most bytes that a config file may hold.
const MaxFileSize = 1 << 20

// Files are the paths to load. Any may be empty or missing.
type Files struct {
	// User is the user's config.yaml.
	User string
	// Local is what the user set for this one repository, kept in their own data.
	Local string
	// Repo is the repository's .router/harness-router.yaml.
	Repo string
}

// Loaded is the settings in effect.
type Loaded struct {
	Config
	// RepoContent is the exact bytes of the repository's file, for trust, or nil.
	RepoContent []byte
	// Notices are things to know that stop nothing.
	Notices []string

	layers []*layer
}

// layer is one file as written.
type layer struct {
	*decoder
	config  Config
	content []byte
}

// Load lays the user's, the repository's and the local file over the defaults, in
// that order. It reads no secret and runs nothing. Every error is an *Error.
func Load(files Files) (*Loaded, error) {
	loaded := &Loaded{Config: defaults()}
	for _, file := range []struct {
		path   string
		shared bool
	}{{files.User, false}, {files.Repo, true}, {files.Local, false}} {
		layer, err := readLayer(file.path)
		if err != nil {
			return nil, err
		}
		if file.shared {
			loaded.RepoContent = layer.content
			if err := layer.refuseUserKeys(); err != nil {
				return nil, err
			}
		}
		notices, err := layer.adoptCopied()
		if err != nil {
			return nil, err
		}
		loaded.Notices = append(loaded.Notices, notices...)
		loaded.layers = append(loaded.layers, layer)
		layer.mergeInto(&loaded.Config)
	}
	// An empty base_url is how a later file turns the classifier off.
	if loaded.Classifier != (Classifier{}) && loaded.where("classifier.base_url").line == 0 {
		loaded.Notices = append(loaded.Notices, "The classifier names no server, so it is never asked; add base_url")
	}
	for name, adapter := range loaded.Adapters {
		if len(adapter.Models) == 0 && adapter.ModelBindDefault != "" {
			adapter.Models = []string{adapter.ModelBindDefault}
			loaded.Adapters[name] = adapter
		}
	}
	if err := loaded.check(); err != nil {
		return nil, err
	}
	return loaded, nil
}

// Read returns one file as it is written, with no defaults. A missing file is empty.
func Read(path string) (*Config, error) {
	layer, err := readLayer(path)
	if err != nil {
		return nil, err
	}
	return &layer.config, nil
}

func readLayer(path string) (*layer, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return decodeLayer(path, content)
}

func decodeLayer(path string, content []byte) (*layer, error) {
	l := &layer{content: content}
	var err error
	if l.decoder, err = decode(path, content, &l.config); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(l.config.Credentials)) {
		if !exactlyOneSet(l.config.Credentials[name]) {
			return nil, l.where("credentials."+name).errorf("credential %q needs exactly one source; give from_env, from_file, from_keyring or from_1password", name)
		}
	}
	return l, nil
}

func exactlyOneSet(structure any) bool {
	set := 0
	for _, value := range reflect.ValueOf(structure).Fields() {
		if !value.IsZero() {
			set++
		}
	}
	return set == 1
}

// readFile returns nil for a missing file. A repository can make its file a link to
// a pipe or a device, so only a regular file is opened.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	var content []byte
	switch {
	case path == "" || errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, place{file: path}.errorf("this is not a regular file; replace it with a YAML file")
	case info.Size() > MaxFileSize:
		return nil, tooLarge(path)
	default:
		content, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, place{file: path}.errorf("the file cannot be read (%v); check its permissions and its folder", errors.Unwrap(err))
	}
	return content, nil
}

func tooLarge(path string) error {
	return place{file: path}.errorf("a config file may hold at most %d MB; shorten it", MaxFileSize>>20)
}

func (l *layer) where(path string) place { return place{l.file, l.lines[path]} }

func (l *layer) refuseUserKeys() error {
	for _, f := range fieldsOf(reflect.TypeFor[Config]()) {
		if f.Tag.Get("scope") == "user" && l.lines[f.key] > 0 {
			return l.where(f.key).errorf("a repository may not set %s; move it to your own config.yaml", f.key)
		}
	}
	return nil
}

// where returns the place of the key in the file that has the last word on it.
func (l *Loaded) where(path string) (at place) {
	for _, layer := range l.layers {
		if layer.lines[path] > 0 {
			at = layer.where(path)
		}
	}
	return at
}

// check finds the faults that show only once the files are merged.
func (l *Loaded) check() error {
	for _, layer := range l.layers {
		for _, use := range layer.secrets {
			if _, ok := l.Credentials[use.name]; !ok {
				err := use.unknown("credential", use.name, use.path, slices.Sorted(maps.Keys(l.Credentials)))
				err.Problem += "; add it under credentials"
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Adapters)) {
		adapter := l.Adapters[name]
		if adapter.Bin == "" && slices.Contains([]string{"cli-stdin", "headless-subprocess", "acp"}, adapter.Kind) {
			return l.where("adapters."+name).errorf("adapter %q names no program; add bin", name)
		}
	}
	return nil
}

// CheckAdapters finds a misspelt adapter, given the names of the built-in ones: an
// entry with no kind, or a rule, conductor or judge with a name that nothing has.
func (l *Loaded) CheckAdapters(builtIn []string) error {
	named := slices.Sorted(maps.Keys(l.Adapters))
	for _, name := range named {
		if l.Adapters[name].Kind == "" && !slices.Contains(builtIn, name) {
			err := l.where("adapters."+name).unknown("built-in adapter", name, "", builtIn)
			err.Problem += " (one of your own needs a kind)"
			return err
		}
	}
	known := slices.Concat(named, builtIn)
	for _, role := range [][2]string{{"plans.conductor", l.Plans.Conductor}, {"plans.judge", l.Plans.Judge}} {
		if path, adapter := role[0], role[1]; adapter != "" && !slices.Contains(known, adapter) {
			return l.where(path).unknown("adapter", adapter, path, known)
		}
	}
	for _, layer := range l.layers {
		for i, rule := range layer.config.Rules {
			path := fmt.Sprintf("rules[%d].then", i+1)
			if rule.Else != nil {
				path = fmt.Sprintf("rules[%d].else.then", i+1)
			}
			for _, adapter := range rule.Target().adapters() {
				if !slices.Contains(known, adapter) {
					return layer.where(path).unknown("adapter", adapter, path, known)
				}
			}
		}
	}
	return nil
}

// WithRuledAdapters returns the settings with an entry under Adapters for each
// built-in that only a rule names, since that names it just as well.
func (l *Loaded) WithRuledAdapters() *Config {
	named := l.Config
	named.Adapters = map[string]Adapter{}
	for _, rule := range l.Rules {
		for _, adapter := range rule.Target().adapters() {
			named.Adapters[adapter] = Adapter{}
		}
	}
	maps.Copy(named.Adapters, l.Adapters)
	return &named
}

// adapters lists every adapter that a target may send a task to.
func (t Target) adapters() []string {
	names := []string{t.Adapter}
	for _, pair := range t.Fallback {
		names = append(names, pair.Adapter)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
