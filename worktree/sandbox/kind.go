package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"troika/credentials/environ"
)

type mechanism int

const (
	unconfined mechanism = iota
	bubblewrap
	landlock
	seatbelt
	jobObject
)

// The Landlock versions that bring what Troika uses.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiTCP      = 4
	abiScopes   = 6
	abiSockets  = 9
	abiUDP      = 10
)

// Kind is a confinement that this machine can give. The zero value confines nothing.
type Kind struct {
	mechanism mechanism
	// program is bwrap or sandbox-exec.
	program string
	// abi is the kernel's Landlock version, or 0.
	abi int
	// refusal is why a stronger kind did not run.
	refusal string
}

var available = sync.OnceValue(func() Kind { return firstWorking(candidates()) })

// Available returns the strongest confinement that really runs here. It is probed once.
func Available() Kind { return available() }

func firstWorking(kinds []Kind) Kind {
	var refusals []string
	for _, kind := range kinds {
		kind.refusal = strings.Join(refusals, "; ")
		if !kind.Confines() {
			return kind
		}
		err := kind.selfTest()
		if err == nil {
			return kind
		}
		refusals = append(refusals, err.Error())
	}
	return Kind{refusal: strings.Join(refusals, "; ")}
}

// selfTest proves that a program starts, can write its tree, and cannot write beside it.
func (k Kind) selfTest() error {
	outside, err := os.MkdirTemp("", "troika-probe-")
	if err != nil {
		// A full disk says nothing about the sandbox, and must not switch it off.
		return k.try(Policy{Tree: "/", ReadOnlyTree: true}, "true")
	}
	defer os.RemoveAll(outside)
	tree := outside + "/tree"
	if err := os.Mkdir(tree, 0o700); err != nil {
		return k.try(Policy{Tree: "/", ReadOnlyTree: true}, "true")
	}
	return k.try(Policy{Tree: tree, Checkout: outside}, "true >inside && ! (true >../outside) 2>/dev/null")
}

func (k Kind) try(policy Policy, script string) error {
	process, err := k.Start(policy, Command{Path: "/bin/sh", Args: []string{"-c", script}, Env: environ.Env{"LC_ALL=C"}, MergeOutput: true})
	if err != nil {
		return err
	}
	defer process.Stop()
	output, _ := io.ReadAll(process.Stdout())
	if process.Wait() != 0 {
		return fmt.Errorf("%s failed its self-test: %s", k, strings.TrimSpace(string(output)))
	}
	return nil
}

// String names the confinement and what it covers.
func (k Kind) String() string {
	switch k.mechanism {
	case bubblewrap:
		return "bubblewrap"
	case landlock:
		if k.abi < abiSockets {
			return fmt.Sprintf("Landlock ABI %d (files only)", k.abi)
		}
		return fmt.Sprintf("Landlock ABI %d (files and sockets)", k.abi)
	case seatbelt:
		return "sandbox-exec"
	case jobObject:
		return "job object (processes only)"
	}
	return "no sandbox"
}

// Confines reports whether a program's writes are held to its tree.
func (k Kind) Confines() bool {
	return k.mechanism == bubblewrap || k.mechanism == landlock || k.mechanism == seatbelt
}

// Blanks reports whether a hidden file reads as empty. Otherwise opening it fails, and hiding
// it may cost the right to make files beside it.
func (k Kind) Blanks() bool { return k.mechanism == bubblewrap }

// CutsNetwork reports whether a policy can be Offline.
func (k Kind) CutsNetwork() bool { return k.canEnforce(Policy{Offline: true}) == nil }

// Limits lists, a sentence each, what this kind does not give and why no stronger one is used.
func (k Kind) Limits() []string {
	var limits []string
	add := func(applies bool, limit string) {
		if applies {
			limits = append(limits, limit)
		}
	}
	linux := k.mechanism == bubblewrap || k.mechanism == landlock
	add(!k.Confines(), "Only the harness's own sandbox and prompts guard your files.")
	add(k.mechanism == landlock, "A harness can change its own settings, list hidden folders and change file modes, and /tmp is shared.")
	add(k.mechanism == landlock && k.abi < abiTruncate, "A harness can empty files outside its tree.")
	add(k.mechanism == landlock && k.abi < abiSockets, "Agent, bus and Docker sockets are reachable.")
	add(linux && k.abi < abiScopes, "Abstract sockets, such as X11's, are reachable.")
	add(k.mechanism == seatbelt, "The Keychain is reachable, /tmp is shared, and a process that detaches itself can outlive its task.")
	add(k.refusal != "", "A stronger sandbox did not run: "+k.refusal+".")
	return limits
}

func (k Kind) canEnforce(policy Policy) error {
	if policy.limitsNetwork() && (!k.Confines() || k.mechanism == landlock && k.abi < abiTCP) {
		return errors.New("the network cannot be limited with " + k.String() + "; remove the network limit, or use a machine with bubblewrap or sandbox-exec")
	}
	return nil
}
