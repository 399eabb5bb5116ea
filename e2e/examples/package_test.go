package examples_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/yourcall/yourcall/e2e/drive"
)

func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	got, want = slices.Compact(slices.Sorted(slices.Values(got))), slices.Compact(slices.Sorted(slices.Values(want)))
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// find returns the words in the first group of each match.
func find(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Fields(match[1])...)
	}
	return found
}

func block(opening, text string) string {
	_, rest, _ := strings.Cut(text, opening)
	inside, _, _ := strings.Cut(rest, "\n}")
	return inside
}

func sources(folder string) (all string) {
	for _, path := range must(filepath.Glob(filepath.Join(Root(), "app", folder, "*.*"))) {
		if !strings.HasSuffix(path, "_test.go") {
			all += read(path)
		}
	}
	return all
}

type named []struct{ Name string }

func (n named) names() (all []string) {
	for _, item := range n {
		all = append(all, item.Name)
	}
	return all
}

func TestTheManifestTypesAndReferenceAgreeWithTheElement(t *testing.T) {
	t.Parallel()
	app := newApp(t, "")
	// Node has no DOM, as on a server that renders the host's page.
	var element struct {
		Exports, Attributes, Members []string
		Denied                       bool
	}
	check(t, json.Unmarshal(must(command(app, "node", "--input-type=module", "-e", `
		import * as all from "yourcall";
		import en from "yourcall/en.json" with {type: "json"};
		await all.preload();
		const {verdicts, error} = await all.ask([{id: "a", name: "x"}], {messages: en});
		console.log(JSON.stringify({
			exports: Object.keys(all), attributes: all.YourcallChat.observedAttributes, denied: error instanceof ReferenceError && !verdicts[0].allowed,
			members: Object.getOwnPropertyNames(all.YourcallChat.prototype).filter(name => !/^constructor$|Callback$/.test(name)),
		}));`).Output()), &element))
	if !element.Denied {
		t.Error("ask() on a server did not deny for want of a page")
	}

	installed := filepath.Join(app, "node_modules", "yourcall")
	var manifest struct {
		Modules []struct {
			Exports      named
			Declarations []struct{ Attributes, Members, Events, Slots, CSSProperties, CSSParts named }
		}
	}
	check(t, json.Unmarshal([]byte(read(installed, "custom-elements.json")), &manifest))
	declared, types := manifest.Modules[0].Declarations[0], read(installed, "yourcall.d.ts")
	view, widget := sources("internal/view")+sources("internal/view/style"), sources("internal/widget")
	var events []string
	for _, name := range find(`\.(?:queue|fire)\("(\w+)"`, widget) {
		events = append(events, "yourcall-"+name)
	}

	same(t, "the manifest's exports", manifest.Modules[0].Exports.names(), append(element.Exports, "yourcall-chat"))
	same(t, "the manifest's attributes", declared.Attributes.names(), element.Attributes)
	same(t, "the manifest's members", declared.Members.names(), element.Members)
	same(t, "the manifest's events", declared.Events.names(), events)
	same(t, "the manifest's CSS properties", declared.CSSProperties.names(), find(`(--yourcall-[a-z-]+)`, view))
	same(t, "the manifest's parts", declared.CSSParts.names(), append(find(`"part"[,:] "([a-z -]+)"`, view+widget), find(`only\(.*?, "(\w+)"`, view)...))
	same(t, "the types' exports", find(`export (?:class|function) (\w+)`, types), element.Exports)
	same(t, "the types' attributes", find(`\n  "?([a-z-]+)"?\?:`, block("interface YourcallAttributes", types)), element.Attributes)
	same(t, "the types' members", find(`\n  (?:readonly )?(\w+)[:(<]`, block("class YourcallChat", types)), element.Members)
	same(t, "the types' events", find(`"(yourcall-\w+)"`, block("interface YourcallEventMap", types)), events)

	union := func(name string) []string {
		members, _, _ := strings.Cut(block("type "+name+" =", types), ";")
		return find(`"(\w+)"`, members)
	}
	// These leave the state as it is, or belong to ask(), so no event has them.
	silent := []string{"edited", "expiring", "extended", "granted"}
	protocol := sources("wire") + sources("internal/machine")
	same(t, "the types' states", union("State"), find(`(?:Phase = |= State\()"(\w+)"`, protocol))
	same(t, "the types' reasons", append(union("Reason"), silent...), find(`Reason = "(\w+)"`, protocol))

	reference := read(Root(), "docs/element.md")
	for _, name := range slices.Concat(element.Attributes, element.Members, events, union("State"), union("Reason"),
		declared.Slots.names(), declared.CSSProperties.names(), declared.CSSParts.names()) {
		if !strings.Contains(reference, "`"+name+"`") && !strings.Contains(reference, "`"+name+"(") {
			t.Errorf("docs/element.md lacks %s", name)
		}
	}
}

func TestTheTypesServeProjectsWithAndWithoutReact(t *testing.T) {
	t.Parallel()
	const plain = `
		import { ask } from "yourcall";
		const chat = document.querySelector("yourcall-chat")!;
		chat.addEventListener("yourcall-transition", ({ detail }) => detail.to === "idle" && chat.send("Hello"));
		// @ts-expect-error
		chat.allow();
		export const allowed: boolean = (await ask([{ id: "a", name: "x", effect: "sends" }])).verdicts[0].allowed;`
	const react = `
		export const good = <yourcall-chat className="a" speak="off" type-ahead ref={(e) => e?.stop()} onyourcall-proposal={(e) => e.detail.calls} />;
		// @ts-expect-error
		export const bad = <yourcall-chat speak="loud" />;`
	for source, packages := range map[string][]string{plain: {"typescript"}, plain + react: {"typescript", "@types/react"}} {
		app := newApp(t, "", packages...)
		check(t, os.WriteFile(filepath.Join(app, "use.tsx"), []byte(source), 0o600))
		run(t, command(app, "node", "node_modules/typescript/bin/tsc", "--noEmit", "--strict", "--module", "nodenext", "--jsx", "react-jsx", "use.tsx"))
	}
}

func TestTheTarballIsTheFolder(t *testing.T) {
	t.Parallel()
	folder, installed := released(t, "npm"), filepath.Join(newApp(t, ""), "node_modules", "yourcall")
	for _, entry := range must(os.ReadDir(installed)) {
		if read(folder, entry.Name()) != read(installed, entry.Name()) {
			t.Errorf("%s differs", entry.Name())
		}
	}
	isThePackage(t, installed)
}

func isThePackage(t *testing.T, folder string) {
	t.Helper()
	var names []string
	for _, entry := range must(os.ReadDir(folder)) {
		names = append(names, entry.Name())
	}
	want := []string{"LICENSE", "NOTICES.txt", "README.md", "custom-elements.json", "en.json", "package.json", "yourcall.d.ts", "yourcall.js",
		"yourcall-ar.json", "yourcall-de.json", "yourcall-es.json", "yourcall-ja.json", filepath.Base(only(t, filepath.Join(folder, "*.wasm")))}
	same(t, "the package's files", names, want)
}

// servesTheDemo runs a command with nothing of the checkout around it.
func servesTheDemo(t *testing.T, binary string, env ...string) {
	t.Helper()
	data := t.TempDir()
	address := start(t, with(command(t.TempDir(), binary, "serve", "--data", data), env...))
	denyThenAllow(t, Open(t, address), filepath.Join(data, "workspace"))
}

func unpack(t *testing.T, archive string) (binary string) {
	t.Helper()
	dir := t.TempDir()
	run(t, command(dir, "tar", "-xzf", archive))
	if notices := read(only(t, filepath.Join(dir, "*", "NOTICES.txt"))); !strings.Contains(notices, "==== modernc.org/sqlite v") {
		t.Errorf("the notices lack the command's own modules:\n%.500s", notices)
	}
	return only(t, filepath.Join(dir, "*", "yourcall"))
}

func TestTheReleaseArchiveServesTheDemo(t *testing.T) {
	t.Parallel()
	servesTheDemo(t, unpack(t, released(t, "*.tar.gz")))
}
