package sandbox

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// A socket's path has 108 bytes, so a longer temp folder is offered under a short name too.
	longestTemp = 56
	shortTemp   = "/tmp/.troika"
	// gatewayAddress is free, since the sandbox has a network of its own.
	gatewayAddress = "127.0.0.1:61080"
	gatewaySocket  = "/tmp/.troika-gateway"
	// Descriptor 3 is the announcement's.
	infoFD, statusFD, optionsFD, firstDataFD = "4", "5", "6", 7
)

// rootCapabilities are all that root keeps: what unpacking an archive takes, and
// SETFCAP, without which a nested sandbox cannot map user 0.
var rootCapabilities = map[string]uint{
	"CAP_CHOWN": unix.CAP_CHOWN, "CAP_DAC_OVERRIDE": unix.CAP_DAC_OVERRIDE, "CAP_FOWNER": unix.CAP_FOWNER, "CAP_SETFCAP": unix.CAP_SETFCAP,
}

func (k Kind) startBubblewrap(job *launch) (*Process, error) {
	argv := job.announced()
	if job.policy.usesGateway() {
		self, err := helperProgram(os.Executable)
		if err != nil {
			return nil, err
		}
		argv = append([]string{self, helperFlag, "gateway", strings.Join(job.policy.LocalServers, " ")}, argv...)
		job.env = job.env.With(GatewayVariables(gatewayAddress)...)
		if job.policy.OwnLoopback {
			job.env = job.env.With("NO_PROXY=localhost,127.0.0.1,::1", "no_proxy=localhost,127.0.0.1,::1")
		}
	}
	guard, err := startGuard()
	if err != nil {
		return nil, err
	}
	defer guard.status.Close()
	unprotect, err := job.holdProtected()
	if err != nil {
		guard.dismiss()
		return nil, err
	}
	release := func() {
		guard.dismiss()
		unprotect()
	}
	options, data := job.bubblewrapOptions()
	files, err := memoryFiles(append([]string{strings.Join(options, "\x00") + "\x00"}, data...))
	defer closeAll(files...)
	if err != nil {
		release()
		return nil, err
	}
	cmd := exec.Command(k.program, append([]string{"--args", optionsFD, "--"}, argv...)...)
	cmd.Env, cmd.Dir = []string{}, "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.cmd.Process.Pid, Pdeathsig: syscall.SIGKILL}
	return k.runBubblewrap(cmd, append([]*os.File{guard.status}, files...), job.merge, release)
}

func (k Kind) runBubblewrap(cmd *exec.Cmd, files []*os.File, merge bool, release func()) (*Process, error) {
	readers, writers, err := pipes(2)
	if err != nil {
		release()
		return nil, err
	}
	defer closeAll(readers...)
	defer closeAll(writers...)
	cmd.ExtraFiles = slices.Concat(writers, files)
	p, err := newProcess(cmd, merge)
	if err != nil {
		release()
		return nil, err
	}
	started := make(chan error, 1)
	// The death signal follows the thread that forked, so that thread stays until the end.
	go onOwnThread(func() {
		err := k.scopeThread()
		if err == nil {
			err = cmd.Start()
		}
		closeAll(slices.Concat(cmd.ExtraFiles, p.childEnds)...)
		if err != nil {
			release()
			p.finish(1)
			started <- err
			return
		}
		namespace := openNamespace(readers[1])
		p.interrupt, p.kill = namespace.interrupt, func() { _ = cmd.Process.Kill() }
		started <- nil
		_ = cmd.Wait()
		namespace.end()
		release()
		p.finish(stateCode(cmd.ProcessState))
	})
	if err := <-started; err != nil {
		return nil, err
	}
	return p.awaitAnnouncement(readers[0])
}

// bubblewrapOptions renders the view as mounts. The options travel in a
// descriptor, since they hold the environment; data is the content of further ones.
func (job *launch) bubblewrapOptions() (options, data []string) {
	policy, v := job.policy, job.view
	options = []string{"--die-with-parent", "--new-session", "--unshare-pid", "--unshare-ipc", "--info-fd", infoFD, "--json-status-fd", statusFD, "--chdir", policy.Tree}
	add := func(more ...string) { options = append(options, more...) }
	if os.Getuid() == 0 {
		add("--cap-drop", "ALL")
		for name := range rootCapabilities {
			add("--cap-add", name)
		}
	}
	var sealed []string
	for _, path := range v.paths() {
		level := v.rules[path]
		content, copied := v.copies[path]
		switch {
		case level == writable:
			add("--bind", path, path)
		case level < hidden:
			add("--ro-bind-try", path, path)
		case !v.visible(filepath.Dir(path)):
			// It is out of sight already.
		case copied:
			add("--ro-bind-data", strconv.Itoa(firstDataFD+len(data)), path)
			data = append(data, content)
		case level == private:
			add("--tmpfs", path)
		case isFolder(path):
			add("--tmpfs", path)
			sealed = append(sealed, "--remount-ro", path)
		default:
			add("--dev-bind", os.DevNull, path)
		}
		if path == "/" {
			add("--dev", "/dev", "--proc", "/proc")
		}
	}
	for _, link := range slices.Sorted(maps.Keys(v.links)) {
		if !v.visible(link) {
			add("--symlink", v.links[link], link)
		}
	}
	if len(policy.Temp) > longestTemp && job.env.Get("TMPDIR") == policy.Temp && v.access("/tmp") == private {
		add("--bind", policy.Temp, shortTemp)
		job.env = job.env.With(tempVariables(shortTemp)...)
	}
	if policy.limitsNetwork() {
		add("--unshare-net")
	}
	if policy.usesGateway() {
		add("--ro-bind", policy.Gateway, gatewaySocket)
	}
	add(sealed...)
	for _, entry := range job.env {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			add("--setenv", name, value)
		}
	}
	return options, data
}

func memoryFiles(contents []string) ([]*os.File, error) {
	var files []*os.File
	for _, content := range contents {
		fd, err := unix.MemfdCreate("troika", unix.MFD_CLOEXEC)
		if err != nil {
			return files, fmt.Errorf("create a file in memory: %w", err)
		}
		file := os.NewFile(uintptr(fd), "troika")
		files = append(files, file)
		if _, err := file.WriteAt([]byte(content), 0); err != nil {
			return files, err
		}
	}
	return files, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
