// Package sandbox starts a program so that it stays in its working tree and
// does not outlive its task, as far as the operating system can enforce that.
package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"troika/credentials/environ"
)

// Policy says what a program may reach. Where two paths overlap the deeper one
// decides, and on the same path a grant beats Hide.
type Policy struct {
	// Tree is the working folder.
	Tree         string
	ReadOnlyTree bool
	// Temp is a private writable folder that the caller keeps and removes.
	Temp string
	// Caches holds Troika's own build caches for this repository.
	Caches string
	// Read and Write are grants. A missing Write folder is created.
	Read, Write []string
	// Protect stays read-only inside Write, also where it does not exist yet.
	Protect []string
	// Hide adds to the built-in list of secrets.
	Hide []string
	// Sockets are Unix sockets that the program may connect to.
	Sockets []string
	// Env is the sender's environment. Only an allow-list of it passes.
	Env environ.Env
	// PassEnv names more variables to pass. A name may end in *.
	PassEnv []string
	// Checkout is the user's own: readable, never writable.
	Checkout string
	// Offline leaves no network at all.
	Offline bool
	// Gateway is the Unix socket of an HTTP proxy. When set it is the only
	// network, offered on a loopback port through the proxy variables.
	Gateway string
	// LocalServers are this machine's own that the gateway admits, as host:port. They
	// are also offered at that port, since many programs send no loopback request to a proxy.
	LocalServers []string
	// OwnLoopback leaves the rest of loopback to the program's own servers, where it has a network of its own.
	OwnLoopback bool
	// MemoryMB limits each process on Linux and the whole job on Windows. 0 is no limit.
	MemoryMB int
}

// Command is a program to start. It never goes through a shell.
type Command struct {
	// Path is absolute, a name on PATH, or relative to the tree.
	Path string
	Args []string
	// Env is added to what the policy lets through. It reaches no command line.
	Env environ.Env
	// MergeOutput sends stderr into Stdout.
	MergeOutput bool
}

// launch is a command with everything about it decided.
type launch struct {
	policy Policy
	argv   []string
	env    environ.Env
	merge  bool
	view   *view
}

// Start runs command in the policy's tree under the best confinement available.
// It returns once the confinement is in place, and an error if that fails.
func Start(policy Policy, command Command) (*Process, error) {
	return Available().Start(policy, command)
}

// Start is like the function Start, with this kind of confinement.
func (k Kind) Start(policy Policy, command Command) (*Process, error) {
	if err := k.canEnforce(policy); err != nil {
		return nil, err
	}
	if err := prepareFolders(policy); err != nil {
		return nil, err
	}
	env, err := policy.environment()
	if err != nil {
		return nil, err
	}
	env = env.With(command.Env...)
	program, err := findProgram(policy, env, command.Path)
	if err != nil {
		return nil, err
	}
	job := &launch{policy: policy, argv: append([]string{program}, command.Args...), env: env, merge: command.MergeOutput}
	if strings.ContainsRune(strings.Join(env, "")+strings.Join(job.argv, ""), 0) {
		return nil, fmt.Errorf("start %s: an argument or a variable holds a NUL byte", command.Path)
	}
	if k.Confines() {
		job.view = newView(policy)
		job.view.keepReachable(job)
		if err := job.offerSettings(k, command.Env); err != nil {
			return nil, err
		}
	}
	process, err := k.start(job)
	if err != nil {
		return nil, fmt.Errorf("start %s under %s: %w", filepath.Base(program), k, err)
	}
	return process, nil
}

func prepareFolders(policy Policy) error {
	if !filepath.IsAbs(policy.Tree) {
		return errors.New("the sandbox needs the absolute path of a working folder")
	}
	if _, err := os.Stat(policy.Tree); err != nil {
		return fmt.Errorf("open the working folder: %w", err)
	}
	for _, path := range policy.absolute(append([]string{policy.Temp, policy.Caches}, policy.Write...)) {
		if _, err := os.Stat(path); err == nil || namesSettingsFile(path) {
			continue
		}
		if err := os.MkdirAll(path, 0o700); err != nil {
			return fmt.Errorf("create a folder for the sandbox: %w", err)
		}
	}
	return nil
}

// localPorts maps the port of each local server to its address.
func localPorts(servers []string) map[uint16]string {
	ports := map[uint16]string{}
	for _, address := range servers {
		if port, err := strconv.ParseUint(address[strings.LastIndex(address, ":")+1:], 10, 16); err == nil {
			ports[uint16(port)] = address
		}
	}
	return ports
}

// openPorts are all that may be connected to, under a mechanism that shares the machine's network.
func (job *launch) openPorts(gatewayPort int) []uint16 {
	if gatewayPort == 0 {
		return nil
	}
	return append(slices.Sorted(maps.Keys(localPorts(job.policy.LocalServers))), uint16(gatewayPort))
}

// namesSettingsFile tells a missing file from a missing folder by its name.
func namesSettingsFile(path string) bool {
	switch filepath.Ext(path) {
	case ".json", ".jsonc", ".toml", ".yaml", ".yml", ".md", ".env", ".js", ".ts", ".sh", ".rules":
		return true
	}
	return false
}

func (p Policy) limitsNetwork() bool { return p.Offline || p.Gateway != "" }

func (p Policy) usesGateway() bool { return p.Gateway != "" && !p.Offline }

// absolute expands ~ and drops empty entries. A relative path is in the tree.
func (p Policy) absolute(paths []string) []string {
	var result []string
	for _, path := range paths {
		if path == "" {
			continue
		}
		if path = p.Env.ExpandHome(path); !filepath.IsAbs(path) {
			path = filepath.Join(p.Tree, path)
		}
		result = append(result, filepath.Clean(path))
	}
	return result
}

func findProgram(policy Policy, env environ.Env, name string) (string, error) {
	if strings.Contains(filepath.ToSlash(name), "/") {
		name = policy.absolute([]string{name})[0]
	}
	program, err := env.LookPath(name)
	if err != nil {
		// A harness installed in the checkout is still the one that the user means.
		program, err = policy.Env.LookPath(name)
	}
	if err != nil {
		return "", fmt.Errorf("find the program: %w", err)
	}
	return program, nil
}
