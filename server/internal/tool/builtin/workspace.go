package builtin

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// workspace is the folder that the built-in tools act in. Every access goes through root, which
// holds even if a link is swapped after resolve has looked.
type workspace struct {
	root      *os.Root
	dir       string   // absolute, with no links
	forbidden []string // absolute
	// writeLock makes comparing a file and replacing it one step, among this server's calls.
	writeLock sync.Mutex

	stopSweep context.CancelFunc
	sweeping  sync.WaitGroup
}

func (w *workspace) Close() error {
	w.stopSweep()
	w.sweeping.Wait()
	return w.root.Close()
}

// refusal is a problem with a file, which every file tool names in its argument "path".
func refusal(key, name string, pairs ...string) error {
	return tool.About("path", words.New(key, append(pairs, "path", describe.Line(name))...))
}

// fileError words a failure of the file system, without the server's own paths.
func fileError(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return refusal("tools.no_file", name)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return refusal("tools.file_error", name, "problem", err.Error())
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(filepath.ToSlash(name), "/") || filepath.VolumeName(name) != ""
}

// resolve follows a path's links and dots as the system would, and refuses one that leaves the
// workspace on the way or ends at something forbidden. The file need not exist.
func (w *workspace) resolve(name string) (string, error) {
	const maxLinks, longest = 40, 4096
	if isAbsolute(name) || name == "~" || strings.HasPrefix(name, "~/") {
		return "", refusal("tools.outside", name)
	}
	if name == "" || len(name) > longest || strings.ContainsRune(name, 0) {
		return "", refusal("tools.bad_path", name)
	}
	at, links := ".", 0
	for steps := strings.Split(filepath.ToSlash(name), "/"); len(steps) > 0; {
		next := path.Join(at, steps[0])
		if steps = steps[1:]; !filepath.IsLocal(next) {
			return "", refusal("tools.outside", name)
		}
		to, err := w.root.Readlink(next)
		switch {
		case err != nil: // not a link, or not there yet
			at = next
		case isAbsolute(to):
			return "", refusal("tools.outside", name)
		case links == maxLinks:
			return "", refusal("tools.bad_path", name)
		default:
			links++
			steps = append(strings.Split(filepath.ToSlash(to), "/"), steps...)
		}
	}
	if w.isForbidden(at) {
		return "", refusal("tools.forbidden", name)
	}
	return at, nil
}

// isForbidden looks without opening: closing any handle on a SQLite file drops the process's locks.
func (w *workspace) isForbidden(resolved string) bool {
	// By identity as well as by name, for file systems that ignore case.
	var onTheWay []fs.FileInfo
	for at := resolved; at != "."; at = path.Dir(at) {
		if info, err := w.root.Lstat(at); err == nil {
			onTheWay = append(onTheWay, info)
		}
	}
	for _, forbidden := range w.forbidden {
		forbidden = withoutLinks(forbidden)
		// A workspace may sit inside the data folder, whose other files are then outside it.
		if !within(forbidden, w.dir) && within(forbidden, filepath.Join(w.dir, resolved)) {
			return true
		}
		info, err := os.Stat(forbidden)
		if err == nil && slices.ContainsFunc(onTheWay, func(step fs.FileInfo) bool { return os.SameFile(info, step) }) {
			return true
		}
		if len(onTheWay) > 0 && hardLinked(onTheWay[0]) && w.hasHardLinkTo(forbidden, onTheWay[0]) {
			return true
		}
	}
	return false
}

// hasHardLinkTo reports whether a folder, apart from the workspace, has another name for a file.
func (w *workspace) hasHardLinkTo(folder string, file fs.FileInfo) (found bool) {
	_ = filepath.Walk(folder, func(at string, info fs.FileInfo, err error) error {
		if at == w.dir {
			return filepath.SkipDir
		}
		found = found || err == nil && os.SameFile(info, file)
		return nil
	})
	return found
}

func within(folder, name string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}

// withoutLinks resolves as much of an absolute path as exists.
func withoutLinks(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(withoutLinks(parent), filepath.Base(name))
	}
	return name
}
