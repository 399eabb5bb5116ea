package lab

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/yourcall/yourcall/server/internal/source/jitter"
	"github.com/yourcall/yourcall/server/internal/source/replay"
)

const (
	minSpeed, maxSpeed = 0.01, 100.0
	maxHoldBytes       = 500
)

// setup is all that a URL says about a run.
type setup struct {
	// Key is how a URL names the scenario, and Label how a person does.
	Key, Label string
	Jitter     jitter.Profile
	Seed       int64
	Speed      float64
	// Holds names chunks to wait at, besides the script's own holds.
	Holds             []string
	Paused, TypeAhead bool

	scenario *replay.Scenario
}

// choice is a scenario that a URL may name.
type choice struct {
	Key, Label string
	scenario   *replay.Scenario
}

// offered returns the server's own scenario and the built-in ones, the default first.
func (l *Lab) offered() []choice {
	var all []choice
	for _, s := range append([]*replay.Scenario{l.config.Scenario}, replay.Builtin()...) {
		if s != nil && !slices.ContainsFunc(all, func(c choice) bool { return c.Key == s.Name }) {
			all = append(all, choice{s.Name, s.Name, s})
		}
	}
	return all
}

// choose never opens a file, since the key comes from a URL.
func (l *Lab) choose(key string) (choice, error) {
	offered := l.offered()
	var names []string
	for _, c := range offered {
		if key == "" || key == c.Key {
			return c, nil
		}
		names = append(names, c.Key)
	}
	if upload, found := l.uploads.use(key); found {
		return upload, nil
	}
	if strings.HasPrefix(key, hashPrefix) {
		return offered[0], errors.New("this server does not hold the upload that the link names; upload the same file, and the link works again")
	}
	return offered[0], fmt.Errorf("there is no scenario %.80q; upload it, or use one of %s", key, strings.Join(names, ", "))
}

// readSetup returns every fault of a query, beside a setup that keeps its sound values.
func (l *Lab) readSetup(query url.Values) (setup, error) {
	get := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	chosen, err := l.choose(get("scenario"))
	s := setup{
		Key: chosen.Key, Label: chosen.Label, scenario: chosen.scenario,
		Jitter: cmp.Or(l.config.Jitter, jitter.None), Seed: l.config.Seed, Speed: 1,
	}
	faults := []error{err}
	fault := func(name, want string) {
		faults = append(faults, fmt.Errorf("%s is %.80q; give %s", name, get(name), want))
	}
	if name := get("jitter"); name != "" {
		s.Jitter, err = jitter.Parse(name)
		faults = append(faults, err)
	}
	if seed, err := strconv.ParseInt(get("seed"), 10, 64); err == nil {
		s.Seed = seed
	} else if get("seed") != "" {
		fault("seed", "a whole number")
	}
	if speed, err := strconv.ParseFloat(get("speed"), 64); err == nil && speed >= minSpeed && speed <= maxSpeed {
		s.Speed = speed
	} else if get("speed") != "" {
		fault("speed", fmt.Sprintf("a number from %v to %v", minSpeed, maxSpeed))
	}
	holds := strings.Join(query["hold"], ",")
	if len(holds) > maxHoldBytes {
		holds = ""
		fault("hold", fmt.Sprintf("at most %d bytes of names", maxHoldBytes))
	}
	for name := range strings.SplitSeq(holds, ",") {
		if name = strings.TrimSpace(name); name != "" {
			s.Holds = append(s.Holds, name)
		}
	}
	isOn := func(name string) bool {
		on, err := strconv.ParseBool(cmp.Or(get(name), "1"))
		if err != nil {
			fault(name, "1 or 0")
		}
		return on && query.Has(name)
	}
	s.Paused, s.TypeAhead = isOn("paused"), isOn("type-ahead")
	return s, errors.Join(faults...)
}

// Hold is the value of the query's hold.
func (s setup) Hold() string { return strings.Join(s.Holds, ",") }

// Query leaves nothing to the server's flags, so it gives the same run on another server.
func (s setup) Query() string {
	query := fmt.Sprintf("scenario=%s&jitter=%s&seed=%d", url.QueryEscape(s.Key), s.Jitter, s.Seed)
	if s.Speed != 1 {
		query += fmt.Sprint("&speed=", s.Speed)
	}
	if s.Holds != nil {
		query += "&hold=" + url.QueryEscape(s.Hold())
	}
	if s.Paused {
		query += "&paused=1"
	}
	if s.TypeAhead {
		query += "&type-ahead=1"
	}
	return query
}
