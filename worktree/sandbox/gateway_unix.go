//go:build unix

package sandbox

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"strings"
)

// listenForGateway relays each connection on address to the Unix socket, until the listener is closed.
// With a server given, each becomes a tunnel to it.
func listenForGateway(address, socket, server string) (net.Listener, error) {
	listener, err := net.Listen("tcp4", address)
	if err != nil {
		return nil, fmt.Errorf("offer the network gateway: %w", err)
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client.(*net.TCPConn), socket, server)
		}
	}()
	return listener, nil
}

func relay(client *net.TCPConn, socket, server string) {
	defer client.Close()
	gateway, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return
	}
	defer gateway.Close()
	replies := bufio.NewReader(gateway)
	if server != "" {
		fmt.Fprintf(gateway, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", server)
		status, _ := replies.ReadString('\n')
		if _, err := textproto.NewReader(replies).ReadMIMEHeader(); err != nil || !strings.Contains(status, " 200 ") {
			return
		}
	}
	go func() {
		_, _ = io.Copy(gateway, client)
		_ = gateway.CloseWrite()
	}()
	_, _ = io.Copy(client, replies)
}

// withGatewayPort serves the gateway from this process for as long as the program
// runs, for the mechanisms that share the machine's network. Without a gateway the port is 0.
func (job *launch) withGatewayPort(start func(port int) (*Process, error)) (*Process, error) {
	if !job.policy.usesGateway() {
		return start(0)
	}
	listener, err := listenForGateway("127.0.0.1:0", job.policy.Gateway, "")
	if err != nil {
		return nil, err
	}
	job.env = job.env.With(GatewayVariables(listener.Addr().String())...)
	p, err := start(listener.Addr().(*net.TCPAddr).Port)
	if err != nil {
		listener.Close()
		return nil, err
	}
	go func() {
		p.Wait()
		listener.Close()
	}()
	return p, nil
}
