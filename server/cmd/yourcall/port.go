package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	// portFile, in the data folder, holds the port that its last server listened on.
	portFile = "port"
	// Lower ports belong to the system's services, and are taken only when --addr names one.
	lowestReusedPort = 1024
)

// listen listens on addr. With none it tries the data folder's last port on loopback, so that tabs
// which are still open reconnect, and then any free port.
func listen(addr, data string) (net.Listener, error) {
	if addr != "" {
		return net.Listen("tcp", addr)
	}
	text, _ := os.ReadFile(filepath.Join(data, portFile)) // only a hint: it may be missing or damaged
	if port, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && port >= lowestReusedPort {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", "127.0.0.1:0")
}

func savePort(data string, port int) error {
	return os.WriteFile(filepath.Join(data, portFile), fmt.Appendln(nil, port), 0o600)
}
