package builtin

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/yourcall/yourcall/app/words"
)

// checkRegular returns nil for a regular file, and says what anything else is.
func checkRegular(name string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return refusal("tools.folder", name)
	case !info.Mode().IsRegular():
		return refusal("tools.special", name)
	}
	return nil
}

// load reads the regular file at a resolved path, of at most limit bytes.
func (w *workspace) load(name string, limit int64) ([]byte, error) {
	info, err := w.root.Lstat(name)
	if err != nil {
		return nil, fileError(name, err)
	}
	if err := checkRegular(name, info); err != nil {
		return nil, err
	}
	// Without O_NONBLOCK, a FIFO put in the file's place would block for good.
	file, err := w.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, fileError(name, err)
	}
	defer file.Close()
	if opened, err := file.Stat(); err != nil || !os.SameFile(info, opened) {
		return nil, refusal("tools.changed", name)
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, fileError(name, err)
	}
	if int64(len(data)) > limit {
		return nil, refusal("tools.huge", name, "limit", strconv.FormatInt(limit>>20, 10))
	}
	return data, nil
}

func asText(name string, data []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if err != nil || strings.ContainsRune(text, 0) {
		return "", refusal("tools.binary", name)
	}
	return strings.ToValidUTF8(text, "\uFFFD"), nil
}

// loadText is load for a file that must be text. It is lossy if some bytes could not be read as text.
func (w *workspace) loadText(name string) (text string, lossy bool, err error) {
	const limit = 1 << 20 // more than a model can take in
	data, err := w.load(name, limit)
	if err != nil {
		return "", false, err
	}
	text, err = asText(name, data)
	return text, !utf8.Valid(data) && strings.Contains(text, "\uFFFD"), err
}

// notUTF8 is the last line of a result that rests on a lossy text.
func notUTF8(name string) words.Phrase { return words.New("tools.not_utf8", "path", name) }

// store replaces or creates the file at a resolved path in one step, keeping its mode.
func (w *workspace) store(name string, data []byte) error {
	if err := w.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return fileError(name, err)
	}
	mode := fs.FileMode(0o666)
	old, err := w.root.Lstat(name)
	existed := err == nil
	if existed {
		mode = old.Mode().Perm()
	}
	temporary := newTemporary(path.Dir(name))
	file, err := w.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fileError(name, err)
	}
	_, err = file.Write(data)
	if err == nil && existed {
		err = file.Chmod(mode) // the umask has taken bits away
	}
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = w.root.Rename(temporary, name)
	}
	if err != nil {
		_ = w.root.Remove(temporary)
		return fileError(name, err)
	}
	return nil
}
