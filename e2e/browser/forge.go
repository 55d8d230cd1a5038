package main

import (
	"strings"

	"troika/e2e/forge"
)

// startForge stands in for GitHub, and returns the variables that point gh at it, one to a line.
func startForge(dir string) (string, error) {
	server, err := forge.Serve(dir)
	if err != nil {
		return "", err
	}
	return strings.Join(server.Env, "\n"), nil
}
