package route

import (
	_ "embed"
	"encoding/json"
	"path"
	"strings"
	"sync"
)

//go:embed matrix.json
var matrixJSON []byte

// scores are the shares of benchmark tasks that a model got right.
type scores struct{ Fix, Test, Visual float64 }

type matrix struct {
	Measured struct {
		// Typical is what counts as an ordinary score.
		Typical scores
		Models  map[string]scores
	}
	Judged struct {
		// Tiers are tried in order. A tier runs from -1, a small model, to 1, a flagship.
		Tiers []struct {
			Models []string
			Tier   float64
		}
		// PerTier is the log-odds that a tier is worth where nothing is measured.
		PerTier float64 `json:"per_tier"`
		// Complexity and Autonomy give each grade's log-odds: for any model, and for each tier.
		Complexity, Autonomy map[string][2]float64
	}
}

var shipped = sync.OnceValue(func() *matrix {
	var m matrix
	if err := json.Unmarshal(matrixJSON, &m); err != nil {
		panic("route: matrix.json: " + err.Error())
	}
	return &m
})

// rating is a model's row of the matrix. The zero value is an ordinary model.
type rating struct {
	scores
	tier float64
}

func rate(model string) rating {
	name, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(path.Base(model)), ".", "-"), "[")
	r := rating{scores: shipped().Measured.Models[name]}
	for _, entry := range shipped().Judged.Tiers {
		for _, part := range entry.Models {
			if strings.Contains("-"+name+"-", "-"+part+"-") {
				r.tier = entry.Tier
				return r
			}
		}
	}
	return r
}

// prior is the log-odds of success on this kind of task, before prices and history.
func (r rating) prior(f Fingerprint) float64 {
	m := shipped()
	base := logit(typicalSuccess) + m.Judged.PerTier*r.tier
	if r.Fix == 0 {
		return base
	}
	typical := m.Measured.Typical
	fix, test := logit(r.Fix)-logit(typical.Fix), logit(r.Test)-logit(typical.Test)
	edge := (fix + test) / 2
	switch {
	case f.Modality == "image":
		edge = logit(r.Visual) - logit(typical.Visual)
	case f.Kind == "fix":
		edge = fix
	case f.Kind == "test":
		edge = test
	}
	// A benchmark run in another harness is half the story.
	return (base + logit(typicalSuccess) + edge) / 2
}

// fit is what this task's complexity and autonomy add to the log-odds. Large, long tasks
// are harder for all, and hardest for small models.
func (r rating) fit(f Fingerprint) float64 {
	complexity, autonomy := shipped().Judged.Complexity[f.Complexity], shipped().Judged.Autonomy[f.Autonomy]
	return complexity[0] + autonomy[0] + r.tier*(complexity[1]+autonomy[1])
}
