package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func candidates() []Kind {
	abi := landlockVersion()
	// One sandbox serves every sender, so it is the engine's PATH that counts.
	program, err := exec.LookPath("bwrap")
	if err != nil {
		program = "/usr/bin/bwrap"
	}
	kinds := []Kind{{mechanism: bubblewrap, program: program, abi: abi}}
	// Before this version no file could move between folders, which builds need.
	if abi >= abiRefer {
		kinds = append(kinds, Kind{mechanism: landlock, abi: abi})
	}
	return kinds
}

func (k Kind) start(job *launch) (*Process, error) {
	SealInherited()
	switch k.mechanism {
	case bubblewrap:
		return k.startBubblewrap(job)
	case landlock:
		return k.startLandlock(job)
	}
	return job.startReaped(nil)
}

// selfProgram still works after an upgrade has replaced the file.
func selfProgram() (string, error) { return "/proc/self/exe", nil }

func runSystemHelper(mode string, argv []string) (int, error) {
	if mode == "gateway" {
		return runGateway(strings.Fields(argv[0]), argv[1:])
	}
	return 1, enterLandlock(argv)
}

// runGateway runs inside bubblewrap: it offers the gateway's socket on a port while the program runs.
func runGateway(localServers, argv []string) (int, error) {
	if _, err := listenForGateway(gatewayAddress, gatewaySocket, ""); err != nil {
		return 1, err
	}
	for port, server := range localPorts(localServers) {
		if _, err := listenForGateway(fmt.Sprint("127.0.0.1:", port), gatewaySocket, server); err != nil {
			return 1, err
		}
	}
	outliveSignals()
	cmd, err := startChild(argv, inherited(3, 1), nil)
	if err != nil {
		return 1, err
	}
	_ = cmd.Wait()
	return stateCode(cmd.ProcessState), nil
}

// adoptOrphans makes every descendant that loses its parent a child of this process.
func adoptOrphans(attributes *syscall.SysProcAttr) error {
	attributes.Pdeathsig = syscall.SIGKILL
	return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

// parents maps each running process to its parent.
func parents() map[int]int {
	entries, _ := os.ReadDir("/proc")
	table := map[int]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line reads "pid (name) state parent", and the name may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 1 {
			table[pid], _ = strconv.Atoi(fields[1])
		}
	}
	return table
}
