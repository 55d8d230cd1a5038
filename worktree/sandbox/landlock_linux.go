package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	readRights  = ll.AccessFSExecute | ll.AccessFSReadFile
	writeRights = ll.AccessFSWriteFile | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg |
		ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer | ll.AccessFSTruncate
	fileRights = readRights | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSResolveUnix
	// rulesFD follows the announcement's descriptor.
	rulesFD = 4
)

// devices are all of /dev that a program gets. Root could read a disk through the rest.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm"}

func landlockVersion() int {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return abi
}

func (k Kind) startLandlock(job *launch) (*Process, error) {
	// Some tools stop at a file that they cannot read, where an empty one would do.
	if netrc, _ := resolve(userFolder(job.policy.Env, "NETRC", ".netrc")); job.view.rules[netrc] == hidden {
		job.env = job.env.With("NETRC=" + os.DevNull)
	}
	return job.withGatewayPort(func(port int) (*Process, error) {
		rules, err := k.landlockRules(job, port)
		if err != nil {
			return nil, err
		}
		defer rules.Close()
		self, _ := selfProgram()
		return job.startReaped([]string{self, helperFlag, "landlock"}, rules)
	})
}

// ruleset collects Landlock rules. They can only allow, and each holds for
// everything beneath it, so a folder with an exception inside is allowed entry by entry.
type ruleset struct {
	fd      int
	handled uint64
	err     error
}

func (k Kind) landlockRules(job *launch, gatewayPort int) (*os.File, error) {
	attributes := k.handledRights(job.policy.limitsNetwork())
	fd, err := ll.LandlockCreateRuleset(&attributes, 0)
	if err != nil {
		return nil, fmt.Errorf("create Landlock rules: %w", err)
	}
	rules := &ruleset{fd: fd, handled: attributes.HandledAccessFS}
	v := job.view
	v.rules["/dev"] = hidden
	rules.allowView(v, job.policy.Env.Home())
	for _, device := range devices {
		real, _ := resolve(device)
		rules.allow(real, readRights|writeRights)
	}
	for _, port := range job.openPorts(gatewayPort) {
		if rules.err == nil {
			rules.err = ll.LandlockAddNetPortRule(fd, &ll.NetPortAttr{AllowedAccess: ll.AccessNetConnectTCP, Port: uint64(port)}, 0)
		}
	}
	if rules.err != nil {
		unix.Close(fd)
		return nil, fmt.Errorf("add a Landlock rule: %w", rules.err)
	}
	return os.NewFile(uintptr(fd), "rules"), nil
}

func (k Kind) handledRights(limitNetwork bool) ll.RulesetAttr {
	attributes := ll.RulesetAttr{HandledAccessFS: readRights | writeRights | ll.AccessFSMakeChar | ll.AccessFSMakeBlock}
	if k.abi < abiTruncate {
		attributes.HandledAccessFS &^= ll.AccessFSTruncate
	}
	if k.abi >= abiScopes {
		attributes.Scoped = ll.ScopeAbstractUnixSocket | ll.ScopeSignal
	}
	if k.abi >= abiSockets {
		attributes.HandledAccessFS |= ll.AccessFSResolveUnix
	}
	if limitNetwork {
		attributes.HandledAccessNet = ll.AccessNetBindTCP | ll.AccessNetConnectTCP
	}
	if limitNetwork && k.abi >= abiUDP {
		attributes.HandledAccessNet |= ll.AccessNetBindUDP | ll.AccessNetConnectSendUDP
	}
	return attributes
}

func (r *ruleset) allowView(v *view, home string) {
	paths := v.paths()
	unreadable := slices.DeleteFunc(slices.Clone(paths), v.visible)
	unwritable := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return v.rules[path] == writable })
	for _, path := range paths {
		switch v.rules[path] {
		case readable:
			r.allowExcept(path, readRights, unreadable)
		case connectable:
			r.allowExcept(path, readRights|ll.AccessFSResolveUnix, unreadable)
		case writable:
			r.allowExcept(path, readRights, unreadable)
			r.allowExcept(path, writeRights|ll.AccessFSResolveUnix, unwritable)
		case private:
			if slices.Contains(tempFolders, path) && v.canShare(path, home) {
				r.allow(path, readRights|writeRights)
			}
		}
	}
}

func (r *ruleset) allowExcept(path string, rights uint64, exceptions []string) {
	if slices.Contains(exceptions, path) {
		return
	}
	inside := slices.DeleteFunc(slices.Clone(exceptions), func(exception string) bool { return !within(exception, path) })
	if len(inside) == 0 {
		r.allow(path, rights)
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		r.allowExcept(filepath.Join(path, entry.Name()), rights, inside)
	}
}

// allow passes over links, whose targets have rules of their own, and paths that have gone.
func (r *ruleset) allow(path string, rights uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		return
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	if rights &= r.handled; rights != 0 && r.err == nil {
		r.err = ll.LandlockAddPathBeneathRule(r.fd, &ll.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
	}
}

// enterLandlock becomes argv under the rules that the engine made. It returns only an error.
func enterLandlock(argv []string) error {
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop root's capabilities: %w", err)
	}
	if err := restrictThread(rulesFD); err != nil {
		return err
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}

// dropCapabilities lasts through exec, since restrictThread forbids new privileges.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	var kept uint32
	for _, capability := range rootCapabilities {
		kept |= 1 << capability & sets[0].Permitted
	}
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&header, &sets[0])
}

// scopeThread shuts this thread's children off from abstract sockets, which no
// mount hides. It restricts no file, since that would forbid bwrap's mounts.
func (k Kind) scopeThread() error {
	if k.abi < abiScopes {
		return nil
	}
	fd, err := ll.LandlockCreateRuleset(&ll.RulesetAttr{Scoped: ll.ScopeAbstractUnixSocket}, 0)
	if err != nil {
		return fmt.Errorf("create Landlock rules: %w", err)
	}
	return restrictThread(fd)
}

// restrictThread applies the rules to the calling thread alone, and closes them.
func restrictThread(rules int) error {
	defer unix.Close(rules)
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("forbid new privileges: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(rules), 0, 0); errno != 0 {
		return fmt.Errorf("apply Landlock rules: %w", errno)
	}
	return nil
}
