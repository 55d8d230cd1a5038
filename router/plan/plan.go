// Package plan holds what is pure about big tasks: the plan file, its graph, and the judging of rival attempts.
package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"troika/router/config"
)

// The limits of a plan.
const (
	MaxLeaves = 10_000
	MaxBestOf = 8
)

// Plan is a graph of small tasks that ends in one review.
type Plan struct {
	// Context is the start of every leaf's brief, byte for byte, so that model servers can cache it.
	Context string `json:"context,omitempty"`
	Leaves  []Leaf `json:"leaves"`
}

// Leaf is one small task.
type Leaf struct {
	ID      string   `json:"id" required:"true"`
	Prompt  string   `json:"prompt"`
	Needs   []string `json:"needs,omitempty"`
	Adapter string   `json:"adapter,omitempty"`
	Model   string   `json:"model,omitempty"`
	// Checks must pass, besides the repository's, even if they are red before the leaf.
	Checks []string `json:"checks,omitempty"`
	BestOf int      `json:"best_of,omitempty"`
}

// Decode reads a plan as people write it. name is for its errors. It does not check the graph.
func Decode(name, text string) (Plan, error) {
	var plan Plan
	err := config.DecodeYAML(name, []byte(text), &plan)
	return plan, err
}

// Check refuses a plan that could not run to its end, naming the leaf.
func (p Plan) Check() error {
	if len(p.Leaves) == 0 {
		return errors.New("the plan has no leaves; list them under `leaves`, each with an id and a prompt")
	}
	if len(p.Leaves) > MaxLeaves {
		return fmt.Errorf("leaf %q is past the limit of %d leaves; split the plan", p.Leaves[MaxLeaves].ID, MaxLeaves)
	}
	byID := make(map[string]Leaf, len(p.Leaves))
	for _, leaf := range p.Leaves {
		switch _, repeated := byID[leaf.ID]; {
		case repeated:
			return fmt.Errorf("two leaves have the id %q; rename one", leaf.ID)
		case strings.TrimSpace(leaf.ID) == "" || len(leaf.ID) > 200 || strings.ContainsFunc(leaf.ID, unicode.IsControl):
			return fmt.Errorf("the leaf id %q is not a short name on one line", leaf.ID)
		case strings.TrimSpace(leaf.Prompt) == "":
			return fmt.Errorf("leaf %q has no prompt; say what it should do", leaf.ID)
		case leaf.BestOf < 0 || leaf.BestOf > MaxBestOf:
			return fmt.Errorf("leaf %q has best_of %d; it must be from 1 to %d", leaf.ID, leaf.BestOf, MaxBestOf)
		}
		byID[leaf.ID] = leaf
	}
	search := cycleSearch{leaves: byID, onPath: map[string]bool{}}
	for _, leaf := range p.Leaves {
		if err := search.visit(leaf); err != nil {
			return err
		}
	}
	return nil
}

type cycleSearch struct {
	leaves map[string]Leaf
	path   []string
	// onPath is true for the leaves of path, and false for those known to lead to no cycle.
	onPath map[string]bool
}

func (s *cycleSearch) visit(leaf Leaf) error {
	if onPath, seen := s.onPath[leaf.ID]; onPath {
		cycle := slices.Concat(s.path[slices.Index(s.path, leaf.ID):], []string{leaf.ID})
		if len(cycle) > 10 {
			cycle = append(cycle[:8], "…", leaf.ID)
		}
		return fmt.Errorf("leaf %q is in a cycle (%s); remove one of these needs", leaf.ID, strings.Join(cycle, " needs "))
	} else if seen {
		return nil
	}
	s.onPath[leaf.ID], s.path = true, append(s.path, leaf.ID)
	for _, id := range leaf.Needs {
		needed, known := s.leaves[id]
		if !known {
			return fmt.Errorf("leaf %q needs %q, which is unknown: no leaf has that id", leaf.ID, id)
		}
		if err := s.visit(needed); err != nil {
			return err
		}
	}
	s.onPath[leaf.ID], s.path = false, s.path[:len(s.path)-1]
	return nil
}

// Fenced returns the content of the last fenced block in a model's answer, or the
// whole answer when it has none. Fences inside the block must be indented.
func Fenced(answer string) string {
	var block strings.Builder
	last, inside := answer, false
	for line := range strings.Lines(answer) {
		switch fence := strings.HasPrefix(line, "```"); {
		case fence && inside:
			last, inside = block.String(), false
		case fence:
			block.Reset()
			inside = true
		case inside:
			block.WriteString(line)
		}
	}
	return last
}
