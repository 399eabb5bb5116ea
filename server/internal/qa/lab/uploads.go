package lab

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/source/replay"
)

const (
	maxUploads     = 16
	maxUploadBytes = 16 << 20
	uploadLife     = 24 * time.Hour
	uploadTimeout  = 2 * time.Minute
	hashPrefix     = "sha256-"
)

// uploads keeps scenarios in memory under the hash of their content, so that the same file gives
// the same URL on any server.
type uploads struct {
	mu   sync.Mutex
	kept []*upload // the one that was used last comes last
	// receiving lets one file at a time be in memory unparsed.
	receiving sync.Mutex
}

type upload struct {
	choice
	expiry *time.Timer
}

// receive takes a file as the request's body, with its name in the query.
func (u *uploads) receive(w http.ResponseWriter, r *http.Request) {
	u.receiving.Lock()
	defer u.receiving.Unlock()
	name := clip(cmp.Or(r.URL.Query().Get("name"), "upload"), 255)
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTimeout))
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxUploadBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, fmt.Sprintf("%s: the file is larger than %d MB; give it to the server with --scenario instead", name, maxUploadBytes>>20),
			http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, name+": the file did not arrive whole; upload it again", http.StatusBadRequest)
		return
	}
	scenario, err := replay.Parse(name, data)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	hash := sha256.Sum256(data)
	c := choice{fmt.Sprintf("%s%x", hashPrefix, hash), fmt.Sprintf("%s (%x)", name, hash[:3]), scenario}
	u.keep(c)
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(wire.Marshal(map[string]string{"scenario": c.Key, "label": c.Label}))
}

func (u *uploads) keep(c choice) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.put(c)
}

// use returns an upload, and starts its life again.
func (u *uploads) use(key string) (choice, bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	i := slices.IndexFunc(u.kept, func(kept *upload) bool { return kept.Key == key })
	if i < 0 {
		return choice{}, false
	}
	c := u.kept[i].choice
	u.put(c)
	return c, true
}

func (u *uploads) put(c choice) {
	u.drop(func(kept *upload) bool { return kept.Key == c.Key })
	if len(u.kept) == maxUploads {
		oldest := u.kept[0]
		u.drop(func(kept *upload) bool { return kept == oldest })
	}
	added := &upload{choice: c}
	added.expiry = time.AfterFunc(uploadLife, func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.drop(func(kept *upload) bool { return kept == added })
	})
	u.kept = append(u.kept, added)
}

func (u *uploads) drop(matches func(*upload) bool) {
	u.kept = slices.DeleteFunc(u.kept, func(kept *upload) bool {
		if matches(kept) {
			kept.expiry.Stop()
			return true
		}
		return false
	})
}

func (u *uploads) list() (all []choice) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, kept := range slices.Backward(u.kept) {
		all = append(all, kept.choice)
	}
	return all
}

func (u *uploads) clear() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.drop(func(*upload) bool { return true })
}
