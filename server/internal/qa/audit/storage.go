package audit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Storage is a browser's cookies and local storage, in the format of Playwright's storageState.
type Storage struct {
	Cookies []struct {
		Name, Value, URL, Domain, Path string
		// Expires is in Unix seconds, or -1 for a cookie that ends with the browser.
		Expires          float64
		HTTPOnly, Secure bool
		SameSite         network.CookieSameSite
	}
	Origins []struct {
		Origin       string
		LocalStorage []struct{ Name, Value string }
		IndexedDB    []json.RawMessage
	}
}

// ReadStorage reads a storage file. Its errors quote nothing from the file.
func ReadStorage(path string) (*Storage, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, err
	}
	const format = `Playwright's storageState() writes {"cookies": […], "origins": […]}`
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	var s Storage
	err = json.Unmarshal(data, &s)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: this is not JSON; %s", path, line(syntax.Offset), format)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s:%d: %s has the wrong type; %s", path, line(wrong.Offset), cmp.Or(wrong.Field, "the whole file"), format)
	}
	if err != nil || s.Cookies == nil && s.Origins == nil {
		return nil, fmt.Errorf("%s: no cookies or origins can be read from it; %s", path, format)
	}
	for i, c := range s.Cookies {
		if c.URL == "" && c.Domain == "" {
			return nil, fmt.Errorf("%s: cookie %d has neither a domain nor a url", path, i+1)
		}
	}
	for i, o := range s.Origins {
		if o.Origin == "" {
			return nil, fmt.Errorf("%s: entry %d of origins has no origin", path, i+1)
		}
	}
	return &s, nil
}

// values returns all that the file stores.
func (s *Storage) values() (values []string) {
	if s == nil {
		return nil
	}
	for _, c := range s.Cookies {
		values = append(values, c.Value)
	}
	for _, o := range s.Origins {
		for _, item := range o.LocalStorage {
			values = append(values, item.Value)
		}
	}
	return values
}

func (s *Storage) hasIndexedDB() (has bool) {
	for _, o := range s.Origins {
		has = has || len(o.IndexedDB) > 0
	}
	return has
}

// restore gives the tab the cookies, and each origin its items before its first script runs.
func (t *tab) restore(s *Storage) {
	if s == nil || t.err != nil {
		return
	}
	for i, c := range s.Cookies {
		cookie := &network.CookieParam{Name: c.Name, Value: c.Value, URL: c.URL, Domain: c.Domain, Path: cmp.Or(c.Path, "/"),
			Secure: c.Secure, HTTPOnly: c.HTTPOnly, SameSite: c.SameSite, Expires: cdp.TimeSinceEpoch(max(c.Expires, 0))}
		if command(t, network.SetCookies, network.SetCookiesParams{Cookies: []*network.CookieParam{cookie}}); t.err != nil {
			t.err = fmt.Errorf("the browser refused cookie %d of --storage-state (%w)", i+1, t.err)
			return
		}
	}
	for _, o := range s.Origins {
		entry, _ := json.Marshal(o) // it was read from JSON
		command(t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: fmt.Sprintf(`(({Origin, LocalStorage}) => {
			if (origin !== new URL(Origin).origin) return;
			for (const {Name, Value} of LocalStorage ?? []) if (localStorage.getItem(Name) === null) localStorage.setItem(Name, Value);
		})(%s)`, entry)})
	}
}
