//go:build !linux

package rig

import (
	"errors"
	"os/exec"
)

// isolate leaves cmd to fail in supervise: only Linux can cut a harness off from the network.
func isolate(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, stageVariable+"=unsupported") }

func supervise() (int, error) {
	return 0, errors.New("it needs Linux network namespaces; run it in a Linux machine or WSL")
}
