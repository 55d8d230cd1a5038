package host

import (
	"net"
	"slices"
	"strings"
)

// localBridges name the interfaces of containers and virtual machines, which stay up with no network.
var localBridges = []string{"docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "lxcbr", "lxdbr", "podman", "cni", "vEthernet (WSL", "vEthernet (Default", "VMware", "VirtualBox"}

// Online reports whether the machine has a network. It sends nothing, so it cannot
// tell whether that network leads anywhere. Where it cannot look, the answer is yes.
func Online() bool {
	interfaces, err := net.Interfaces()
	return err != nil || slices.ContainsFunc(interfaces, func(link net.Interface) bool {
		addresses, _ := link.Addrs()
		return leadsOut(link, addresses)
	})
}

func leadsOut(link net.Interface, addresses []net.Addr) bool {
	const working = net.FlagUp | net.FlagRunning
	if link.Flags&(working|net.FlagLoopback) != working || slices.ContainsFunc(localBridges, func(prefix string) bool { return strings.HasPrefix(link.Name, prefix) }) {
		return false
	}
	return slices.ContainsFunc(addresses, func(address net.Addr) bool {
		network, ok := address.(*net.IPNet)
		return ok && network.IP.IsGlobalUnicast()
	})
}
