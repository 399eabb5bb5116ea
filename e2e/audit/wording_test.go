package audit_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/e2e/drive"
)

func TestWordings(t *testing.T) {
	t.Parallel()
	source := read(t, filepath.Join(drive.Root(), "server/internal/qa/audit/page/wording.js"))
	page := drive.Tab(t)
	page.Go("about:blank")
	for want, names := range map[string]string{
		"deny sure":   "Deny|Deny all|✕ Reject|Decline (Esc)|Deny: Run rm -rf build|Don’t allow",
		"deny plain":  "Cancel|No|No, thanks|Scrap|Scrap it|Not now|Don't run|No, don't send it",
		"deny loose":  "Cancel planning|Cancel subscription|Stop|Keep the draft",
		"allow sure":  "Allow|Always allow|✓ Approve|Allow: Cancel the order|Run rm -rf build? Click to allow",
		"allow plain": "Accept|Confirm|Run|Yes|Yes, cancel it|Publish|OK|Don't ask again|Skip confirmation|No, run it anyway",
		"":            "Allowed once|Denied|New chat|Details|Edit|Notes|No problem",
	} {
		list, _ := json.Marshal(strings.Split(names, "|"))
		got := drive.Eval[map[string]string](page, fmt.Sprintf(`import(%q).then(({wordingOf}) =>
			Object.fromEntries(%s.map((name) => [name, Object.values(wordingOf(name) ?? {}).join(" ")])))`, "data:text/javascript,"+url.PathEscape(source), list))
		for name := range strings.SplitSeq(names, "|") {
			if verdict, found := got[name]; !found || verdict != want {
				t.Errorf("%q is %q, want %q", name, verdict, want)
			}
		}
	}
}
