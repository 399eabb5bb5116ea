package widget

import (
	"strings"
	"time"
)

const (
	// proseExposure is how long a screen reader has to take prose from the region. After that it is
	// hidden, or say-all would read a reply again from there.
	proseExposure = 2 * time.Second
	// proseLifetime is how long hidden prose stays in the DOM, where a page's tests can see what was spoken.
	proseLifetime = 20 * time.Second
	maxProseLines = 100
)

// prose is the hidden polite live region, through which a reply is spoken.
type prose struct {
	*page
	clearTimer int
	lines      int // how many the region has been given
}

func (p *prose) speak(text string) {
	region, line := p.find(".yc-prose"), p.document.Call("createElement", "div")
	p.lines++
	line.Set("textContent", text+strings.Repeat(blank, 1+p.lines%2))
	region.Call("append", line)
	if region.Get("childElementCount").Int() > maxProseLines {
		region.Get("firstChild").Call("remove")
	}
	p.cancel(p.clearTimer)
	p.clearTimer = p.after(proseExposure, p.hide)
}

// hide hides all lines at once. If the first went as another came, Chromium would report those
// between them as new.
func (p *prose) hide() {
	lines := p.find(".yc-prose").Get("children")
	for i := range lines.Length() {
		lines.Index(i).Set("hidden", true)
	}
	p.clearTimer = p.after(proseLifetime, p.clear)
}

func (p *prose) clear() {
	if region := p.find(".yc-prose"); region.Truthy() {
		region.Call("replaceChildren")
	}
}
