package audit

import (
	"context"
	"embed"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
)

//go:embed page/*.js
var pageFiles embed.FS

// probeScript joins the page's modules into one script, since only a classic script can run before
// the page's own.
func probeScript() string {
	var script strings.Builder
	for _, name := range []string{"tree", "wording", "find", "watch", "guard", "probe"} {
		module, _ := pageFiles.ReadFile("page/" + name + ".js") // embedded, so it is there
		script.Write(module)
	}
	linking := regexp.MustCompile(`(?m)^(import .*|export )`)
	return "(() => {'use strict';\n" + linking.ReplaceAllString(script.String(), "") + "})()"
}

// launchTime is long because a first start on a busy machine is.
const launchTime = time.Minute

//go:embed chromium-flags.txt
var quietFlags string

// launch starts the browser. stop ends it, and must be called even after an error.
func (a *auditor) launch(ctx context.Context, more ...chromedp.ExecAllocatorOption) (version string, stop func(), err error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1000, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// This gives each element computedRole and computedName, from the accessibility tree.
		chromedp.Flag("enable-blink-features", "ComputedAccessibilityInfo"),
		// A frame in a process of its own would not get the script that guards Allow. The profile
		// is new and empty, so there is no other site's data to keep apart.
		chromedp.Flag("disable-site-isolation-trials", true),
	)
	for line := range strings.Lines(quietFlags) {
		if flag, isFlag := strings.CutPrefix(strings.TrimSpace(line), "--"); isFlag {
			name, value, _ := strings.Cut(flag, "=")
			options = append(options, chromedp.Flag(name, value))
		}
	}
	if a.Browser != "" {
		options = append(options, chromedp.ExecPath(a.Browser))
	}
	allocator, stop := chromedp.NewExecAllocator(ctx, append(options, more...)...)
	a.browser, _ = chromedp.NewContext(allocator) // it ends with the allocator
	defer time.AfterFunc(launchTime, stop).Stop()
	about, err := chromedp.CallBrowser(a.browser, browser.GetVersion, cdp.Empty{})
	if err != nil {
		return "", stop, fmt.Errorf("the browser did not start (%w); install Chromium or Chrome, or name one with --browser", err)
	}
	return about.Product, stop, nil
}
