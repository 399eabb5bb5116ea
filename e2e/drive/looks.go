package drive

import (
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
)

// Shoot saves a screenshot in $SCREENSHOTS, if that is set, for a person to look at.
func (c *Chat) Shoot(name string) {
	c.t.Helper()
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		c.Screenshot(filepath.Join(dir, name+".png"))
	}
}

// Axe fails the test if axe-core finds anything in the page. The name says what the page shows.
func (c *Chat) Axe(name string) {
	c.t.Helper()
	if !Eval[bool](c, `"axe" in globalThis`) {
		source, err := os.ReadFile(NodeModule(c.t, "axe-core/axe.min.js"))
		c.must(err)
		c.Do(chromedp.Evaluate[chromedp.Void](string(source)))
	}
	found := Eval[[]string](c, `axe.run(document, {resultTypes: ["violations"], rules: {"target-size": {enabled: true}}})
		.then(r => r.violations.flatMap(v => v.nodes.map(n => v.id + ": " + n.html + " " + n.failureSummary)))`)
	if len(found) > 0 {
		c.t.Errorf("%s: %q", name, found)
	}
}

// CheckLooks runs Axe and Shoot at 320 pixels, in the dark scheme and in the light one, and checks that
// the page never scrolls sideways.
func (c *Chat) CheckLooks(name string) {
	c.t.Helper()
	for _, screen := range []struct {
		name, scheme  string
		width, height int64
	}{{"phone", "light", 320, 640}, {"dark", "dark", 1200, 800}, {"light", "light", 1200, 800}} {
		c.Display(screen.width, screen.height, "prefers-color-scheme", screen.scheme, "prefers-reduced-motion", "reduce")
		c.Shoot(name + "-" + screen.name)
		c.Axe(name + "-" + screen.name)
		c.Until(`document.documentElement.scrollWidth <= innerWidth`)
	}
}
