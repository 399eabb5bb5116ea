package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
)

// report is Markdown in the making.
type report struct{ strings.Builder }

func (r *report) title(text string) { fmt.Fprintf(r, "\n### %s\n", text) }

func (r *report) header(names ...string) {
	r.WriteString("\n")
	r.row(names...)
	r.WriteString(strings.Repeat("|---", len(names)) + "|\n")
}

func (r *report) row(cells ...string) { fmt.Fprintf(r, "| %s |\n", strings.Join(cells, " | ")) }

func (b *bench) columns(ratio bool) []string {
	if ratio {
		return append(slices.Clone(b.chats), "to best peer", "target")
	}
	return b.chats
}

func (b *bench) row(name, metric, cell string, digits int) []string {
	row := []string{name}
	for _, chat := range b.chats {
		row = append(row, b.samples[key{metric, cell, chat}].format(digits))
	}
	return row
}

// reportMachine names the hardware and the versions.
func (b *bench) reportMachine(out *report) error {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if name := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); name != nil {
		processor = string(name[1])
	}
	ctx, err := b.browser(b.modes[0])
	if err != nil {
		return err
	}
	version, err := chromedp.CallBrowser(ctx, browser.GetVersion, cdp.Empty{})
	if err != nil {
		return err
	}
	var manifest struct{ Dependencies map[string]string }
	data, err := os.ReadFile(filepath.Join(folder, "package.json"))
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	var packages []string
	for name, version := range manifest.Dependencies {
		packages = append(packages, "`"+name+"` "+version)
	}
	slices.Sort(packages)
	fmt.Fprintf(out, "\n- %s, %d cores, %s/%s\n- %s, headless, with no GPU; %s\n- %s\n- Medians of %d, with the least and the greatest in brackets\n",
		processor, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, version.Product, runtime.Version(), strings.Join(packages, ", "), b.repeats)
	return err
}

// rewrite replaces what a document has between a section's markers.
func rewrite(path, section, content string) error {
	document, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	begin, end := "<!-- bench:"+section+" -->", "<!-- /bench:"+section+" -->"
	before, rest, _ := strings.Cut(string(document), begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s has no %s followed by %s", path, begin, end)
	}
	return os.WriteFile(path, []byte(before+begin+"\n"+content+"\n"+end+after), 0o644)
}
