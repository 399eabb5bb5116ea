package builtin

import (
	"os"
	"path"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyWhatAKilledWriteLeftIsRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, outside := t.TempDir(), t.TempDir()
		must := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		put := func(name string, age time.Duration) string {
			must(os.MkdirAll(filepath.Dir(name), 0o700))
			must(os.WriteFile(name, []byte("half"), 0o600))
			must(os.Chtimes(name, time.Time{}, time.Now().Add(-age)))
			return name
		}
		expect := func(there bool, names ...string) {
			t.Helper()
			for _, name := range names {
				if _, err := os.Lstat(name); (err == nil) != there {
					t.Errorf("%s: there is %t, want %t", name, err == nil, there)
				}
			}
		}
		in := func(name string) string { return filepath.Join(dir, name) }
		old := []string{put(in(newTemporary(".")), time.Hour), put(in(newTemporary("a/b-c")), time.Hour)}
		recent := []string{put(in(newTemporary("a")), time.Second), put(in(newTemporary("a")), -time.Hour)}
		link, folder := in(newTemporary(".")), in(newTemporary("."))
		own := []string{
			put(in(".yourcall-notes"), time.Hour), put(in(".yourcall-"), time.Hour),
			put(in(".yourcall-ABCDEFGHIJKLMNOP-0123456789abcdef"), time.Hour),
			put(in(newTemporary(".")+".saved"), time.Hour),
			put(in("moved/"+path.Base(newTemporary("."))), time.Hour),
			put(filepath.Join(outside, path.Base(newTemporary("out"))), time.Hour),
			link, folder,
		}
		must(os.Symlink(outside, in("out")))
		must(os.Symlink(".yourcall-notes", link))
		must(os.Mkdir(folder, 0o700))

		_, closer, err := Open(Config{Workspace: dir})
		must(err)
		defer closer.Close()
		synctest.Wait()
		expect(false, old...)
		expect(true, recent...) // another server may be writing them
		begunLater := put(in(newTemporary(".")), 0)
		time.Sleep(longestWrite + time.Second)
		expect(false, recent...)
		expect(true, append(own, begunLater)...)
	})
}
