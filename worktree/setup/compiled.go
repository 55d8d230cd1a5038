package setup

import (
	"slices"
	"strings"
)

// Go and Cargo fetch what they need as they build, so they have no setup.

func golang(p project) *steps {
	if !p.has("go.mod") {
		return nil
	}
	return &steps{checks: []string{"go vet ./...", "go test ./..."}, tests: true}
}

func cargo(p project) *steps {
	if !p.has("Cargo.toml") {
		return nil
	}
	command := "cargo test"
	if strings.Contains(p.read("Cargo.toml"), "[workspace") {
		command += " --workspace"
	}
	return &steps{checks: []string{command}, tests: true, workspace: true}
}

// makeTests is the last resort, since a makefile may reach for anything.
func makeTests(p project) []string {
	var targets []string
	for line := range strings.Lines(p.read("GNUmakefile") + "\n" + p.read("Makefile") + "\n" + p.read("makefile")) {
		if names, rest, rule := strings.Cut(line, ":"); rule && !strings.HasPrefix(rest, "=") && !strings.ContainsAny(names, "\t#=") {
			targets = append(targets, strings.Fields(names)...)
		}
	}
	for _, target := range []string{"test", "check"} {
		if slices.Contains(targets, target) {
			return []string{"make " + target}
		}
	}
	return nil
}
