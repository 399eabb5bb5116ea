package widget

import (
	"strings"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"
)

// handleLinks lets a reply's relative links lead into the host's app, under the paths that it names.
func handleLinks(e *env, events *hostEvents, paths func() string) {
	e.model.ResolveLink = func(address string) (href string) {
		origin := e.window.Get("location").Get("origin").String() + "/"
		for _, path := range strings.Fields(paths()) {
			attempt(func() { // an address that is no URL throws
				// The browser resolves both, since it is the browser that will follow the link.
				url := e.window.Get("URL").New(address, e.document.Get("baseURI"))
				under := e.window.Get("URL").New(path, origin).Get("href").String()
				if resolved := url.Get("href").String(); strings.HasPrefix(under, origin) && leadsUnder(resolved, under) {
					href = resolved
				}
			})
		}
		return href
	}
	e.on(e.find(".yc-log"), "click", func(event ui.Value) {
		link := event.Get("target").Call("closest", ".yc-link")
		// With a modifier the person wants a new tab or window, which is not a router's to give.
		if !link.Truthy() || event.Get("ctrlKey").Truthy() || event.Get("metaKey").Truthy() || event.Get("shiftKey").Truthy() {
			return
		}
		if !events.fire("link", map[string]any{"url": link.Get("href")}) {
			event.Call("preventDefault")
			event.Call("stopPropagation") // a go-app host follows links by itself
		}
	})
}

// leadsUnder reports whether one URL is another or lies below it. Both are as a browser writes them.
func leadsUnder(url, folder string) bool {
	url, _, _ = strings.Cut(url, "#")
	url, _, _ = strings.Cut(url, "?")
	rest, found := strings.CutPrefix(url+"/", strings.TrimSuffix(folder, "/")+"/")
	// A server or a router may decode or tidy these into a way out of the folder.
	rest = "/" + strings.ToLower(strings.TrimSuffix(rest, "/"))
	for _, doubtful := range []string{"//", "/..", "%2e", "%2f", "%5c", "%252", "%255"} {
		found = found && !strings.Contains(rest, doubtful)
	}
	return found
}
