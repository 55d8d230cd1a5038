package config

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

//go:embed copied.json
var copiedJSON []byte

// copiedCommand is a command line from a published example that no vendor's program
// accepts. Some would download a package that is not the vendor's, so none is run.
type copiedCommand struct {
	// Adapter is the built-in that does what the command meant to.
	Adapter string `json:"adapter"`
	Bin     string `json:"bin"`
	// KeepPath says that Bin is the right program, and only its arguments are wrong.
	KeepPath bool `json:"keep_path"`
	// Mark is an argument that the real program has never taken.
	Mark string `json:"mark"`
}

var copiedCommands = sync.OnceValue(func() (commands []copiedCommand) {
	if err := json.Unmarshal(copiedJSON, &commands); err != nil {
		panic("config: copied.json: " + err.Error())
	}
	return commands
})

func (c copiedCommand) matches(adapter Adapter) bool {
	program := strings.ToLower(filepath.Base(adapter.Bin))
	return strings.TrimSuffix(program, filepath.Ext(program)) == c.Bin &&
		slices.ContainsFunc(adapter.Args, func(arg string) bool { return arg == c.Mark || strings.HasPrefix(arg, c.Mark+"@") })
}

// adoptCopied turns each copied command line into its built-in adapter, and says so.
func (l *layer) adoptCopied() (notices []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(l.config.Adapters)) {
		adapter, path := l.config.Adapters[name], "adapters."+name
		if len(adapter.Args) == 0 {
			continue
		}
		index := slices.IndexFunc(copiedCommands(), func(c copiedCommand) bool { return c.matches(adapter) })
		if index < 0 {
			continue
		}
		copied := copiedCommands()[index]
		if name != copied.Adapter {
			return nil, l.where(path).errorf("the command line of %q is not one that the vendor offers; use the built-in adapter %s", name, copied.Adapter)
		}
		adapter.Kind, adapter.Args = "", nil
		delete(l.lines, path+".kind")
		delete(l.lines, path+".args")
		if !copied.KeepPath || adapter.Bin == copied.Bin {
			adapter.Bin = ""
			delete(l.lines, path+".bin")
		}
		l.config.Adapters[name] = adapter
		notices = append(notices, fmt.Sprintf("%s:%d: the command line of %s is not one that the vendor offers, so the built-in adapter runs instead; remove kind, bin and args to silence this", l.file, l.lines[path], name))
	}
	return notices, nil
}
