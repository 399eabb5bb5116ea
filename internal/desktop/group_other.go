//go:build !linux

package desktop

import (
	"errors"
	"os/exec"
)

func startGroup(*exec.Cmd) (ended <-chan struct{}, stop func(), err error) {
	return nil, nil, errors.New("this runs only on Linux")
}
