//go:build !linux

package desktop

import (
	"errors"
	"os/exec"
)

func startGroup(*exec.Cmd) (stop func(), err error) {
	return nil, errors.New("the desktop tests run only on Linux")
}
