package ignore

import "sync"

// Rules are the ignore files that apply in one folder. They are read only when
// a question needs them, and are safe for concurrent use.
type Rules struct {
	parent *Rules
	dir    string
	read   func() string

	once     sync.Once
	patterns Patterns
	foldCase bool
	// buried says that the folder is itself ignored, so nothing in it can be included again.
	buried bool
}

// New returns the rules that hold everywhere unless a .gitignore says otherwise.
func New(read func() string, foldCase bool) *Rules {
	return &Rules{read: read, foldCase: foldCase}
}

// Enter returns the rules for dir, whose own .gitignore read gives.
func (r *Rules) Enter(dir string, read func() string) *Rules {
	return &Rules{parent: r, dir: dir, read: read, foldCase: r.foldCase}
}

// Ignores reports whether git would ignore name, a full path directly in the rules' folder.
func (r *Rules) Ignores(name string) bool {
	for rules := r; rules != nil; rules = rules.parent {
		rules.once.Do(rules.load)
		if rules.buried {
			return true
		}
		if matched, decided := rules.patterns.decide(name[len(rules.dir):]); decided {
			return matched
		}
	}
	return false
}

func (r *Rules) load() {
	if r.buried = r.dir != "" && r.parent.Ignores(r.dir); !r.buried {
		r.patterns = Parse(r.read(), r.foldCase)
	}
}
