package embed_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	. "github.com/yourcall/yourcall/e2e/drive"
)

// shortcuts takes each character that is typed outside a field, as a page with one-key shortcuts does.
const shortcuts = `<script>
	var taken = [];
	for (const type of ["keydown", "keypress", "keyup"]) document.addEventListener(type, event => {
		if (event.target.matches("input, textarea") || event.key === "Tab") return;
		if (type === "keydown" || event.key.length === 1) taken.push(event.key);
		if (event.key.length === 1) event.preventDefault();
	});
</script>`

func TestThePagesShortcutsTakeNothingThatIsTyped(t *testing.T) {
	h := newHost(t)
	release := h.early(shortcuts + element)
	h.Type("ref")
	release(true)
	h.Expect(Connected)
	h.Type("und")
	h.Expect(Draft("refund"))
	h.Press(Escape)
	h.is(`taken.splice(0)`, `["Escape"]`)
	h.Do(chromedp.KeyEvent("k", chromedp.KeyModifiers(2))) // Control
	h.is(`taken.splice(0).includes("k")`, `true`)
	h.Press(Enter)
	h.Expect(asking...)
	h.TabTo("Reason…")
	h.Type("no?")
	h.is(`[probe.focused().value, taken]`, `["no?", []]`)
}

func TestOnAPhoneReturnBreaksTheLine(t *testing.T) {
	h := newHost(t)
	h.Do(chromedp.EmulateViewport(360, 700, chromedp.EmulateMobile, chromedp.EmulateTouch))
	release := h.early(element)
	h.Send("one")
	release(true)
	h.Expect(Connected)
	h.Send("two")
	h.Type("three")
	h.Expect(State("idle"), Draft("one\ntwo\nthree"))
	h.Click("[data-do=send]")
	h.Expect(InTranscript("one\ntwo\nthree"), Draft(""))
}

func TestAFileIsRefusedAloud(t *testing.T) {
	const refusal = "This chat does not take files. You can paste text."
	h := newHost(t)
	h.open(element + `<script>
		addEventListener("drop", event => window.opened = !event.defaultPrevented);
		function paste(texts) {
			const clipboardData = new DataTransfer();
			clipboardData.items.add(new File(["x"], "a.png"));
			for (const type of texts) clipboardData.setData(type, "x");
			probe.focused().dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, composed: true}));
		}
	</script>`)
	h.Type("kept")
	h.Run(`paste(["text/plain", "text/html"])`)
	h.Frames()
	h.Expect(Status(""))
	h.Run(`paste([])`)
	h.Expect(Said(refusal))

	file := filepath.Join(t.TempDir(), "a.txt")
	if err := os.WriteFile(file, []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	at := h.Middle(`root.querySelector(".yc-log")`)
	for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{file}, DragOperationsMask: 1}
		if _, err := chromedp.Call(h.Context, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: at.X, Y: at.Y, Data: data}); err != nil {
			t.Fatal(err)
		}
	}
	h.Expect(Said(refusal), Draft("kept"))
	h.is(`opened`, `false`)
}

func TestASelectionOutlastsItsParagraphsGrowth(t *testing.T) {
	h := newHost(t, "--scenario", Script(t, `{interval: 20ms, steps: [{say: "Select these words `+strings.Repeat("and **more** ", 2000)+`"}]}`))
	h.open(element)
	h.Run(`new MutationObserver((_, observer) => {
		const text = root.querySelector(".yc-reply p")?.firstChild;
		if (!text?.data.startsWith("Select")) return;
		getSelection().setBaseAndExtent(text, 1, text, 5);
		observer.disconnect();
	}).observe(root, {subtree: true, childList: true, characterData: true})`)
	h.Send("go")
	h.Expect(InTranscript("words and more and more and more"))
	h.is(`root.getSelection().toString()`, `"elec"`)
}

func TestEachWayOfSendingScrollsToTheMessage(t *testing.T) {
	h := newHost(t, "--scenario", Script(t, `steps: [{say: "`+strings.Repeat(`Line.\n\n`, 40)+`"}]`))
	h.open(element)
	for _, way := range []struct {
		text string
		send func(string)
	}{
		{"first", h.Send},
		{"by Enter", h.Send},
		{"by button", func(text string) { h.Type(text); h.Click("[data-do=send]") }},
		{"by script", func(text string) { h.Run(`host.send("` + text + `")`) }},
	} {
		h.Forget()
		way.send(way.text)
		h.Expect(InTranscript(way.text), State("idle"), Said("Reply finished."))
		h.Until(`(log => log.scrollHeight - log.clientHeight - log.scrollTop < 2)(root.querySelector(".yc-log"))`)
		h.Run(`void (root.querySelector(".yc-log").scrollTop = 0)`)
		h.Until(`root.querySelector("[data-do=latest]")`)
	}
}
