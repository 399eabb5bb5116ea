package widget

import (
	"strings"
	"time"
)

// Spoken prose is removed after a while, since a reader in browse mode would find it again.
const (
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
	p.clearTimer = p.after(proseLifetime, p.clear)
}

func (p *prose) clear() {
	if region := p.find(".yc-prose"); region.Truthy() {
		region.Call("replaceChildren")
	}
}
