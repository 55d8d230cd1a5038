package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"troika/router/glob"
)

// Rule sends the tasks that match If to Then. A rule with Else matches the rest.
type Rule struct {
	If   *Condition `json:"if,omitempty"`
	Then *Target    `json:"then,omitempty"`
	Else *Otherwise `json:"else,omitempty"`
}

// Condition matches when it has plain keys and all hold, or when any or_ key holds.
// A list means any of.
type Condition struct {
	HasKeyword            AnyOf `json:"has_keyword,omitempty"`
	HasTag                AnyOf `json:"has_tag,omitempty"`
	Network               AnyOf `json:"network,omitempty"`
	FileEstimate          AnyOf `json:"file_estimate,omitempty"`
	TouchPaths            AnyOf `json:"touch_paths,omitempty"`
	TouchesPackageJSONDep AnyOf `json:"touches_package_json_dep,omitempty"`
	Complexity            AnyOf `json:"complexity,omitempty"`
	Kind                  AnyOf `json:"kind,omitempty"`
	Language              AnyOf `json:"language,omitempty"`

	OrHasKeyword            AnyOf `json:"or_has_keyword,omitempty"`
	OrHasTag                AnyOf `json:"or_has_tag,omitempty"`
	OrNetwork               AnyOf `json:"or_network,omitempty"`
	OrFileEstimate          AnyOf `json:"or_file_estimate,omitempty"`
	OrTouchPaths            AnyOf `json:"or_touch_paths,omitempty"`
	OrTouchesPackageJSONDep AnyOf `json:"or_touches_package_json_dep,omitempty"`
	OrComplexity            AnyOf `json:"or_complexity,omitempty"`
	OrKind                  AnyOf `json:"or_kind,omitempty"`
	OrLanguage              AnyOf `json:"or_language,omitempty"`
}

// AnyOf is a list of alternatives. In a file, one alone needs no brackets.
type AnyOf []string

// The keys of a condition, without or_.
const (
	KeyKeyword      = "has_keyword"
	KeyTag          = "has_tag"
	KeyNetwork      = "network"
	KeyFileEstimate = "file_estimate"
	KeyPaths        = "touch_paths"
	KeyDependency   = "touches_package_json_dep"
	KeyComplexity   = "complexity"
	KeyKind         = "kind"
	KeyLanguage     = "language"
)

// Kinds are the kinds of task that the router tells apart.
var Kinds = []string{"fix", "feature", "test", "refactor", "docs", "review", "question", "chore", "other"}

// Clause is one key of a condition.
type Clause struct {
	Key    string
	Or     bool
	Values []string
}

// Name is the clause's key as a file spells it.
func (c Clause) Name() string {
	if c.Or {
		return "or_" + c.Key
	}
	return c.Key
}

// Clauses lists the keys that are set, those that need no look at the repository first.
func (c Condition) Clauses() []Clause {
	all := []Clause{
		{KeyTag, false, c.HasTag}, {KeyTag, true, c.OrHasTag},
		{KeyNetwork, false, c.Network}, {KeyNetwork, true, c.OrNetwork},
		{KeyKeyword, false, c.HasKeyword}, {KeyKeyword, true, c.OrHasKeyword},
		{KeyKind, false, c.Kind}, {KeyKind, true, c.OrKind},
		{KeyLanguage, false, c.Language}, {KeyLanguage, true, c.OrLanguage},
		{KeyComplexity, false, c.Complexity}, {KeyComplexity, true, c.OrComplexity},
		{KeyFileEstimate, false, c.FileEstimate}, {KeyFileEstimate, true, c.OrFileEstimate},
		{KeyPaths, false, c.TouchPaths}, {KeyPaths, true, c.OrTouchPaths},
		{KeyDependency, false, c.TouchesPackageJSONDep}, {KeyDependency, true, c.OrTouchesPackageJSONDep},
	}
	return slices.DeleteFunc(all, func(clause Clause) bool { return clause.Values == nil })
}

// Otherwise gives default limits and the starting favourite.
type Otherwise struct {
	Then Target `json:"then"`
}

// Target is where a rule sends a task, and within what limits.
type Target struct {
	Adapter string `json:"adapter,omitempty"`
	Model   string `json:"model,omitempty"`
	// Fallback lists, in order, where the task may go when Adapter cannot run it or fails.
	Fallback   []Fallback `json:"fallback,omitempty"`
	MaxTurns   int        `json:"max_turns,omitempty" min:"1"`
	TimeoutSec int        `json:"timeout_sec,omitempty" min:"1"`
	BudgetCNY  float64    `json:"budget_cny,omitempty" format:"positive"`
	BudgetUSD  float64    `json:"budget_usd,omitempty" format:"positive"`
	// Toolbox, when given, beats the adapter's own setting.
	Toolbox *bool `json:"toolbox,omitempty"`
}

// Fallback is a further pair. In a file it may read adapter, or adapter/model.
type Fallback struct {
	Adapter string `json:"adapter"`
	Model   string `json:"model,omitempty"`
}

// UnmarshalYAML reads the short form or the long.
func (f *Fallback) UnmarshalYAML(unmarshal func(any) error) error {
	var short string
	if unmarshal(&short) == nil {
		f.Adapter, f.Model, _ = strings.Cut(short, "/")
		return nil
	}
	type long Fallback
	return unmarshal((*long)(f))
}

// Classifier is a small model that is asked when the choice of pair is close.
type Classifier struct {
	// BaseURL is an OpenAI-compatible server, with or without its /v1.
	BaseURL string `json:"base_url,omitempty"`
	Model   string `json:"model,omitempty"`
	APIKey  string `json:"api_key,omitempty"`
	// TimeoutSec bounds the wait for its answer. The default is 3.
	TimeoutSec float64 `json:"timeout_sec,omitempty" format:"positive"`
}

// Target returns the rule's then, whether it stands under if or else.
func (r Rule) Target() Target {
	switch {
	case r.Else != nil:
		return r.Else.Then
	case r.Then != nil:
		return *r.Then
	}
	return Target{}
}

// Validate reports the first thing that keeps the rule from meaning anything.
// It does not know which adapters exist.
func (r Rule) Validate() error {
	switch {
	case r.Else != nil && (r.If != nil || r.Then != nil):
		return errors.New("else stands alone in its rule, with then indented under it")
	case r.Else != nil:
		return r.Else.Then.validate()
	case r.If == nil || len(r.If.Clauses()) == 0:
		return errors.New("the rule has no condition: put one under if, such as has_keyword, or use else")
	case r.Then == nil || r.Then.Adapter == "":
		return errors.New("the rule names no adapter: add one under then")
	}
	for _, clause := range r.If.Clauses() {
		if err := clause.validate(); err != nil {
			return fmt.Errorf("%s %w", clause.Name(), err)
		}
	}
	return r.Then.validate()
}

func (t Target) validate() error {
	if t.Adapter == "" && (t.Model != "" || len(t.Fallback) > 0) {
		return errors.New("a model or fallback needs an adapter beside it: add one under then")
	}
	if slices.ContainsFunc(t.Fallback, func(f Fallback) bool { return f.Adapter == "" }) {
		return errors.New("a fallback names no adapter: write it as adapter or adapter/model")
	}
	return nil
}

var likeRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\pL\|\pL|\pL\.\*\pL`) })

func (c Clause) validate() error {
	if len(c.Values) == 0 {
		return errors.New("is empty, so it never holds: give it a value or remove it")
	}
	choices := map[string][]string{KeyComplexity: {"low", "medium", "high"}, KeyKind: Kinds}[c.Key]
	for _, value := range c.Values {
		switch {
		case strings.TrimSpace(value) == "":
			return errors.New("has an empty value: fill it in or remove it")
		case choices != nil && !slices.Contains(choices, strings.ToLower(value)):
			return fmt.Errorf("cannot be %q: use one of %s", value, strings.Join(choices, ", "))
		case c.Key == KeyKeyword && likeRegexp().MatchString(value):
			return fmt.Errorf("takes no regular expression, as %q is: list the words, as in [auth, login]", value)
		case c.Key == KeyPaths || c.Key == KeyDependency:
			if !doublestar.ValidatePattern(value) {
				return fmt.Errorf("has a broken pattern, %q: close its bracket or brace", value)
			}
			if err := glob.Vet(value); err != nil {
				return err
			}
		case c.Key == KeyFileEstimate:
			if _, _, ok := FileRange(value); !ok {
				return fmt.Errorf(`cannot be %q: write a comparison such as "> 100 files"`, value)
			}
		}
	}
	return nil
}

// FileRange reads a file_estimate such as "> 100 files" as the counts that meet it.
func FileRange(text string) (least, most int, ok bool) {
	text = strings.NewReplacer(" ", "", "＞", ">", "＜", "<", "≥", ">=", "≤", "<=",
		"files", "", "file", "", "个", "", "文件", "").Replace(strings.ToLower(text))
	digits := strings.TrimLeft(text, "<=>")
	count, err := strconv.ParseUint(digits, 10, 30)
	if err != nil {
		return 0, 0, false
	}
	n := int(count)
	switch strings.TrimSuffix(text, digits) {
	case ">":
		return n + 1, math.MaxInt, true
	case ">=":
		return n, math.MaxInt, true
	case "<":
		return 0, n - 1, true
	case "<=":
		return 0, n, true
	case "", "=", "==":
		return n, n, true
	}
	return 0, 0, false
}
