// Command bench measures yourcall beside other chats in a real browser, and prints the tables of
// docs/performance.md. Run it from the module's root, after `make build`.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// part is a group of measurements, and the section of the document that shows them.
type part struct {
	measure func(b *bench, repeat int) error
	report  func(b *bench, out *report)
}

var parts = map[string]part{
	"stream":   {(*bench).measureStreams, (*bench).reportStreams},
	"load":     {(*bench).measureLoads, (*bench).reportLoads},
	"scale":    {(*bench).measureScale, (*bench).reportScale},
	"replies":  {(*bench).measureReplies, (*bench).reportReplies},
	"database": {(*bench).measureDatabase, (*bench).reportDatabase},
	"server":   {(*bench).measureServer, (*bench).reportServer},
}

// bench is one run.
type bench struct {
	parts, chats               []string
	lengths                    []int
	modes                      []bool
	repeats, profiled          int
	binary, chromium, document string
	traces, only               string
	verbose                    bool

	ctx        context.Context
	temp, site string
	source     source
	browsers   map[bool]context.Context
	closers    []func()
	samples    map[key]samples
}

func main() {
	b := &bench{source: make(source), browsers: map[bool]context.Context{}, samples: map[key]samples{}}
	listFlag(&b.parts, "parts", "stream,load,scale,replies", "what to measure: stream, load, scale, replies, server, database", func(name string) (string, bool) {
		return name, parts[name].measure != nil
	})
	listFlag(&b.chats, "chats", strings.Join(chats, ","), "the chats to measure", func(name string) (string, bool) {
		return name, slices.Contains(chats, name)
	})
	listFlag(&b.lengths, "earlier", "10,200,2000", "even numbers of earlier messages", func(text string) (int, bool) {
		n, err := strconv.Atoi(text)
		return n, err == nil && n > 0 && n%2 == 0
	})
	listFlag(&b.modes, "accessibility", "off,on", "the browser's accessibility; scale and replies use the first", func(text string) (bool, bool) {
		return text == "on", text == "on" || text == "off"
	})
	flag.IntVar(&b.repeats, "repeats", 5, "how often to measure each figure")
	flag.IntVar(&b.profiled, "profile", 0, "print the top `N` functions of each trial; this slows them")
	flag.StringVar(&b.only, "only", "", "in scale and replies, run only the loads whose name has this `text`")
	flag.StringVar(&b.traces, "trace", "", "write the browser's timeline of each trial to a file in this `folder`; this slows them")
	flag.StringVar(&b.binary, "bin", cmp.Or(os.Getenv("YOURCALL_BIN"), "bin/yourcall"), "the yourcall command")
	flag.StringVar(&b.chromium, "chromium", cmp.Or(os.Getenv("CHROMIUM"), "chromium"), "the browser")
	flag.StringVar(&b.document, "write", "", "put the tables between their markers in this `FILE`")
	flag.BoolVar(&b.verbose, "v", false, "print each sample")
	flag.Parse()
	if flag.NArg() > 0 || b.repeats < 1 {
		fmt.Fprintln(os.Stderr, "bench: it takes flags only, and -repeats must be at least 1")
		os.Exit(2)
	}
	if err := b.run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// listFlag declares a flag whose value has commas between its items.
func listFlag[T any](list *[]T, name, initial, usage string, parse func(string) (T, bool)) {
	set := func(text string) error {
		*list = nil
		for item := range strings.SplitSeq(text, ",") {
			value, ok := parse(item)
			if !ok {
				return fmt.Errorf("%q is not one of the choices", item)
			}
			*list = append(*list, value)
		}
		return nil
	}
	_ = set(initial) // which is valid
	flag.Func(name, fmt.Sprintf("%s (a `LIST`, by default %s)", usage, initial), set)
}

func (b *bench) run() (err error) {
	if _, err := os.Stat(folder); err != nil {
		return fmt.Errorf("run it from the module's root: %w", err)
	}
	if b.temp, err = os.MkdirTemp("", "yourcall-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.temp)
	site, err := newSite(b.chats, b.source)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	b.ctx, b.site, b.closers = ctx, site.URL, []func(){stop}
	defer site.Close()
	defer func() {
		for _, stop := range b.closers {
			stop()
		}
	}()

	sections := map[string]*report{"machine": {}}
	if err := b.reportMachine(sections["machine"]); err != nil {
		return err
	}
	fmt.Print(sections["machine"])
	start := time.Now()
	for _, name := range b.parts {
		for repeat := range b.repeats {
			fmt.Fprintf(os.Stderr, "%s: %s, %d of %d\n", time.Since(start).Round(time.Second), name, repeat+1, b.repeats)
			if err := parts[name].measure(b, repeat); err != nil {
				return err
			}
		}
		sections[name] = &report{}
		parts[name].report(b, sections[name])
		fmt.Print(sections[name])
		for section, content := range sections {
			if b.document == "" {
				break
			}
			if err := rewrite(b.document, section, content.String()); err != nil {
				return err
			}
		}
	}
	return nil
}

// inTurn gives the chats in an order that starts one later each time, so that none is always first.
func (b *bench) inTurn(n int) []string {
	n %= len(b.chats)
	return slices.Concat(b.chats[n:], b.chats[:n])
}

// wants reports whether -only lets a load run.
func (b *bench) wants(load string) bool { return strings.Contains(load, b.only) }
