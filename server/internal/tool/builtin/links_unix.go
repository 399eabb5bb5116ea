//go:build unix

package builtin

import (
	"io/fs"
	"syscall"
)

// hardLinked reports whether a file may have another name.
func hardLinked(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !info.IsDir() && (!ok || stat.Nlink > 1)
}
