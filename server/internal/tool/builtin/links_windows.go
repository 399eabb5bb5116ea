package builtin

import "io/fs"

// hardLinked reports whether a file may have another name. A FileInfo does not say so here.
func hardLinked(info fs.FileInfo) bool { return !info.IsDir() }
