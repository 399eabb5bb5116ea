package builtin

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"
)

const (
	temporaryPrefix = ".yourcall-"
	// longestWrite is how long a temporary file is left alone, since another server may be writing it. A write
	// that takes longer and loses its file fails, and leaves the file that it would have replaced as it is.
	longestWrite = time.Minute
)

// newTemporary names a file that a write fills, and then renames.
func newTemporary(folder string) string { return temporaryName(folder, rand.Text()[:16]) }

// temporaryName ends in a checksum, so that no name which a person chose is taken for one of these. The
// checksum covers the folder, so a leftover that someone has moved is theirs.
func temporaryName(folder, random string) string {
	sum := sha256.Sum256([]byte(path.Join(folder, random)))
	return path.Join(folder, fmt.Sprintf("%s%s-%x", temporaryPrefix, random, sum[:8]))
}

func isTemporary(name string) bool {
	rest, hasPrefix := strings.CutPrefix(path.Base(name), temporaryPrefix)
	random, _, _ := strings.Cut(rest, "-")
	return hasPrefix && name == temporaryName(path.Dir(name), random)
}

// removeLeftovers removes the temporary files of servers that were killed during a write. It follows no
// link. What it cannot read or remove is left for the next start.
func (w *workspace) removeLeftovers(ctx context.Context) {
	var recent []string
	_ = fs.WalkDir(w.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && isTemporary(name) {
			if info, err := w.root.Lstat(name); err == nil && time.Since(info.ModTime()) > longestWrite {
				_ = w.root.Remove(name)
			} else {
				recent = append(recent, name)
			}
		}
		return ctx.Err()
	})
	if len(recent) == 0 {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(longestWrite):
		for _, name := range recent { // a name is never used twice
			_ = w.root.Remove(name)
		}
	}
}
