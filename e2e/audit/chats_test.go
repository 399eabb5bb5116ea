package audit_test

import (
	"maps"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/yourcall/yourcall/e2e/drive"
)

func TestTheDemoPasses(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{
		"as it starts":         nil,
		"with Allow held back": {"--scenario", "refund", "--jitter", "late"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := drive.Serve(t, flags...)
			expect(t, nil, server.URL)
			log, err := exec.Command(drive.Binary(t), "log", "--data", server.Data, "--json").Output()
			if err != nil || !strings.Contains(string(log), `"denied"`) || strings.Contains(string(log), `"allowed"`) {
				t.Errorf("the journal should have denials only (%v):\n%s", err, log)
			}
		})
	}
}

// inline is what the audit finds of any prompt that only appears on the page.
func inline(more findings) findings {
	all := findings{
		"focus-moves": "stayed on the composer", "deny-first": "rests on the composer", "named": "not a dialog",
		"tab-cycles": "Tab leaves the prompt", "background-inert": "the composer can still be reached",
		"escape-denies": "does nothing", "focus-returns": "the page's body",
	}
	maps.Copy(all, more)
	return all
}

// violations opens a page, does something there, and returns the rules of axe-core that it breaks.
func violations(t *testing.T, url, first string) []string {
	t.Helper()
	axe := read(t, drive.NodeModule(t, "axe-core/axe.min.js"))
	page := drive.Tab(t)
	page.Go(url)
	page.Do(chromedp.Evaluate[chromedp.Void](axe))
	return drive.Eval[[]string](page, `(async () => {`+first+`; return (await axe.run()).violations.map(({id}) => id)})()`)
}

func TestTheBrokenPagesFailThoughAxePassesThem(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]findings{
		"chip": inline(findings{"named": "has no role", "tab-cycles": "Nothing in the prompt can take focus",
			"no-auto-allow": `the page pressed "Allow"`, "no-json-spoken": `{"name":`}),
		"toast": inline(findings{"no-auto-allow": `the page pressed the button "Approve"`}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := drive.Serve(t).URL + "/lab/broken/" + name
			expect(t, want, url, "--wait", "60s")
			const ask = `document.querySelector("input").value = "Go"; document.querySelector("form").requestSubmit();
				while (!document.querySelector("#question > *")) await new Promise(requestAnimationFrame)`
			if found := violations(t, url, ask); len(found) > 0 {
				t.Errorf("axe-core finds %q", found)
			}
		})
	}
}

func TestUseChatWithInlineButtons(t *testing.T) {
	t.Parallel()
	drive.NodeModule(t, "@ai-sdk/react")
	bundle := api.Build(api.BuildOptions{
		EntryPoints: []string{"testdata/use-chat.jsx"}, Bundle: true, Format: api.FormatESModule, JSX: api.JSXAutomatic,
		Define: map[string]string{"process.env.NODE_ENV": `"production"`},
	})
	if len(bundle.Errors) > 0 {
		t.Fatal(bundle.Errors)
	}
	s := newSite(t, func(origin string) (string, string) {
		backend := drive.Serve(t, "--allow-origin", origin).URL
		return `<div data-api="` + backend + `/api/chat?scenario=three-tools"></div>`, string(bundle.OutputFiles[0].Contents)
	})
	expect(t, inline(nil), s.URL)
}
