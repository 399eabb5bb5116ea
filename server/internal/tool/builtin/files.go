package builtin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/yourcall/yourcall/server/internal/tool"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

type fileArguments struct{ Path, Content string }

// fileSnapshot is what a file tool's Look saw. It is stored as a line of JSON, then the old content.
type fileSnapshot struct {
	Version int    `json:"version"`
	Path    string `json:"path"` // resolved
	Existed bool   `json:"existed,omitempty"`
	// NewFolders counts the folders above Path that a write has to make.
	NewFolders int `json:"newFolders,omitempty"`
	content    []byte
}

const snapshotVersion = 1

// preview also shows where a path really leads, when a link makes that another place.
func (s fileSnapshot) preview(asked string, pieces ...wire.Piece) tool.Preview {
	if s.Path != path.Clean(filepath.ToSlash(asked)) {
		label := words.New("tools.real_path")
		pieces = append([]wire.Piece{{Kind: wire.Value, Label: label.Text, LabelSaid: &label, Text: s.Path}}, pieces...)
	}
	s.Version = snapshotVersion
	header, _ := json.Marshal(s) // plain fields
	return tool.Preview{Pieces: pieces, Target: s.Path, Seen: append(append(header, '\n'), s.content...)}
}

// loadSnapshot reads what Look stored. It refuses a call whose path no longer leads where the
// person saw it lead.
func loadSnapshot(seen []byte, name string, resolve func(string) (string, error)) (fileSnapshot, error) {
	resolved, err := resolve(name)
	if err != nil {
		return fileSnapshot{}, err
	}
	header, content, _ := bytes.Cut(seen, []byte("\n"))
	s := fileSnapshot{content: content}
	if json.Unmarshal(header, &s) != nil || s.Version != snapshotVersion || s.Path != resolved {
		return fileSnapshot{}, refusal("tools.changed", name)
	}
	return s, nil
}

// lookAtPath does not say whether the file exists: an earlier call may make it, and a refusal
// would tell the model without anyone having allowed that.
func lookAtPath(resolve func(string) (string, error)) func(context.Context, json.RawMessage) (tool.Preview, error) {
	return typedLook(func(a fileArguments) (tool.Preview, error) {
		resolved, err := resolve(a.Path)
		return fileSnapshot{Path: resolved}.preview(a.Path), err
	})
}

func (w *workspace) read(_ context.Context, call tool.Invocation, a fileArguments) (string, error) {
	s, err := loadSnapshot(call.Seen, a.Path, w.resolve)
	if err != nil {
		return "", err
	}
	text, lossy, err := w.loadText(s.Path)
	if lossy {
		text = call.Result(tool.Lines(words.Plain(text), notUTF8(s.Path)))
	}
	return text, err
}

// resolveEntry is resolve, except that a link at the end stands for itself.
func (w *workspace) resolveEntry(name string) (string, error) {
	resolved, err := w.resolve(name)
	if err != nil {
		return "", err
	}
	if info, err := w.root.Lstat(resolved); err == nil && info.IsDir() {
		return resolved, nil
	}
	folder, base := path.Split(filepath.ToSlash(name))
	if folder, err = w.resolve(folder + "."); err != nil {
		return "", err
	}
	return path.Join(folder, base), nil
}

func (w *workspace) remove(_ context.Context, call tool.Invocation, a fileArguments) (string, error) {
	w.writeLock.Lock()
	defer w.writeLock.Unlock()
	s, err := loadSnapshot(call.Seen, a.Path, w.resolveEntry)
	if err != nil {
		return "", err
	}
	if info, err := w.root.Lstat(s.Path); err == nil && info.IsDir() {
		return "", refusal("tools.folder", a.Path)
	}
	if err := w.root.Remove(s.Path); err != nil {
		return "", fileError(a.Path, err)
	}
	return call.Result(words.New("tools.delete_file.result", "path", s.Path)), nil
}

// takeSnapshot reads what a write would replace.
func (w *workspace) takeSnapshot(resolved string) (s fileSnapshot, err error) {
	s.Path = resolved
	if !w.absent(resolved) {
		s.Existed = true
		s.content, err = w.load(resolved, wire.MaxProposalBytes)
	}
	for folder := path.Dir(resolved); folder != "." && w.absent(folder); folder = path.Dir(folder) {
		s.NewFolders++
	}
	return s, err
}

func (w *workspace) absent(resolved string) bool {
	_, err := w.root.Lstat(resolved)
	return errors.Is(err, fs.ErrNotExist)
}

func (w *workspace) lookAtWrite(a fileArguments) (tool.Preview, error) {
	resolved, err := w.resolve(a.Path)
	if err != nil {
		return tool.Preview{}, err
	}
	if strings.HasSuffix(filepath.ToSlash(a.Path), "/") {
		return tool.Preview{}, refusal("tools.folder", a.Path)
	}
	s, err := w.takeSnapshot(resolved)
	if err != nil {
		return tool.Preview{}, err
	}
	if !s.Existed {
		return s.preview(a.Path, wire.Piece{Kind: wire.Added, Label: "content", Text: a.Content}), nil
	}
	data, err := replacement(a.Path, s.content, a.Content)
	if err != nil {
		return tool.Preview{}, err
	}
	file, err := w.root.Lstat(resolved)
	if err != nil {
		return tool.Preview{}, fileError(a.Path, err)
	}
	return s.preview(a.Path, changes(file, string(s.content), string(data))...), nil
}

func (w *workspace) write(_ context.Context, call tool.Invocation, a fileArguments) (string, error) {
	w.writeLock.Lock()
	defer w.writeLock.Unlock()
	shown, err := loadSnapshot(call.Seen, a.Path, w.resolve)
	if err != nil {
		return "", err
	}
	if now, err := w.takeSnapshot(shown.Path); err != nil || now.Existed != shown.Existed || !bytes.Equal(now.content, shown.content) {
		return "", refusal("tools.changed", a.Path)
	}
	data, err := replacement(a.Path, shown.content, a.Content)
	if err != nil {
		return "", err
	}
	if err := w.store(shown.Path, data); err != nil {
		return "", err
	}
	return call.Result(words.Counted("tools.write_file.result", len(data), "path", shown.Path)), nil
}

func (w *workspace) undoWrite(_ context.Context, call tool.Invocation) error {
	var a fileArguments
	if err := json.Unmarshal(call.Arguments, &a); err != nil {
		return err
	}
	w.writeLock.Lock()
	defer w.writeLock.Unlock()
	shown, err := loadSnapshot(call.Seen, a.Path, w.resolve)
	if err != nil {
		return err
	}
	// A write that an earlier release made left the bare content, whatever it replaced.
	written, refused := replacement(a.Path, shown.content, a.Content)
	now, err := w.load(shown.Path, wire.MaxProposalBytes)
	if err != nil || string(now) != a.Content && (refused != nil || !bytes.Equal(now, written)) {
		return refusal("tools.changed_since", a.Path)
	}
	if shown.Existed {
		return w.store(shown.Path, shown.content)
	}
	if err := w.root.Remove(shown.Path); err != nil {
		return fileError(a.Path, err)
	}
	for folder := shown.Path; shown.NewFolders > 0; shown.NewFolders-- {
		folder = path.Dir(folder)
		_ = w.root.Remove(folder) // one that holds other files by now stays
	}
	return nil
}
