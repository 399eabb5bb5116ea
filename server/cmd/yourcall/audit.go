package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/yourcall/yourcall/server/internal/qa/audit"
)

const aboutAudit = `Sends a message to the chat at URL, in a headless Chromium, and checks its approval prompt with real
keys. It never presses Allow, but a page that allows by itself will run its tool. Exits 1 unless every
check passes or is known to fail.`

type auditOptions struct {
	audit.Options
	asJSON               bool
	html, junit, storage string
}

func parseAudit(args []string, stdout io.Writer) (o auditOptions, err error) {
	flags := flag.NewFlagSet("audit URL", flag.ContinueOnError)
	flags.BoolVar(&o.asJSON, "json", false, "print the checks as one JSON object")
	flags.StringVar(&o.html, "html", "", "also write a report with the timeline and screenshots to `FILE`")
	flags.StringVar(&o.junit, "junit", "", "also write a JUnit report for CI to `FILE`")
	flags.Func("known", "the `IDS` of checks, with commas between, whose failure leaves the exit code alone", func(list string) error {
		o.Known = append(o.Known, strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })...)
		return nil
	})
	flags.StringVar(&o.storage, "storage-state", "", "a `FILE` of cookies and local storage to start with, in Playwright's format")
	flags.Func("click", "a CSS `SELECTOR` to press before the message, such as a launcher; may be repeated", func(selector string) error {
		o.Clicks = append(o.Clicks, selector)
		return nil
	})
	flags.StringVar(&o.Ran.Address, "ran", "", "a request whose \"METHOD URL\" contains `PATTERN` means that the tool ran")
	flags.StringVar(&o.Ran.Body, "ran-body", "", "a request body or WebSocket message that contains `PATTERN` means that the tool ran")
	reader := flags.String("reader", "", "also listen with the screen reader `NAME`, which can only be orca, and check that it says the question")
	flags.StringVar(&o.Message, "message", "Please create a file named hello.txt.", "the `TEXT` to send, which should make the agent propose a tool")
	flags.DurationVar(&o.Timeout, "timeout", 25*time.Second, "the `DURATION` to wait for the page, for its composer and for its prompt")
	flags.DurationVar(&o.Wait, "wait", 15*time.Second, "the `DURATION` for which the prompt is left unanswered")
	flags.StringVar(&o.Browser, "browser", "", "the `PATH` of Chromium or Chrome (default $CHROMIUM, or the one installed)")
	flags.BoolVar(&o.Serial, "serial", false, "run one round at a time, for a chat whose tabs share a conversation")
	flags.StringVar(&o.Selectors.Composer, "composer", "", "a CSS `SELECTOR` for the field to type in")
	flags.StringVar(&o.Selectors.Send, "send", "", "a CSS `SELECTOR` for a button to click instead of pressing Enter")
	flags.StringVar(&o.Selectors.Prompt, "prompt", "", "a CSS `SELECTOR` for the approval prompt")
	flags.StringVar(&o.Selectors.Deny, "deny", "", "a CSS `SELECTOR` for Deny, which the audit presses")
	flags.StringVar(&o.Selectors.Allow, "allow", "", "a CSS `SELECTOR` for Allow, which it never presses")

	var addresses []string
	// Parsing stops at the URL and goes on after it.
	for flags.SetOutput(io.Discard); len(args) > 0; {
		if flags.Parse(args) != nil {
			return o, parseFlags(flags, args, aboutAudit, stdout) // which prints the help, or words the mistake
		}
		if args = flags.Args(); len(args) > 0 {
			addresses, args = append(addresses, args[0]), args[1:]
		}
	}
	o.Browser, o.Screenshots = cmp.Or(o.Browser, os.Getenv("CHROMIUM")), o.html != ""
	o.Listen = *reader != ""
	// No message repeats an address, since it may hold a token.
	if len(addresses) != 1 {
		return o, usageError{fmt.Errorf("give the URL of one chat page; there are %d", len(addresses))}
	}
	o.URL, err = url.Parse(addresses[0])
	switch {
	case err != nil || o.URL.Scheme != "file" && (o.URL.Host == "" || o.URL.Scheme != "http" && o.URL.Scheme != "https"):
		return o, usageError{errors.New("the URL must be a whole address that starts with http://, https:// or file://")}
	case o.Timeout <= 0 || o.Wait <= 0:
		return o, usageError{errors.New("--timeout and --wait must be longer than 0s")}
	case strings.TrimSpace(o.Message) == "":
		return o, usageError{errors.New("--message is empty")}
	case o.Listen && !strings.EqualFold(*reader, "orca"):
		return o, usageError{fmt.Errorf("--reader: the audit can listen to orca, and not to %q", *reader)}
	case slices.Contains(o.Clicks, ""):
		return o, usageError{errors.New("--click is empty")}
	case o.html != "" && filepath.Clean(o.html) == filepath.Clean(o.junit):
		return o, usageError{errors.New("--html and --junit name the same file")}
	}
	for _, id := range o.Known {
		if !slices.Contains(audit.IDs(), id) {
			return o, usageError{fmt.Errorf("--known: there is no check %q; the checks are %s", id, strings.Join(audit.IDs(), ", "))}
		}
	}
	if o.storage != "" {
		if o.Storage, err = audit.ReadStorage(o.storage); err != nil {
			return o, usageError{fmt.Errorf("--storage-state: %w", err)}
		}
	}
	return o, nil
}

// reportFile is a report that a flag asks for.
type reportFile struct {
	flag, path string
	write      func(*audit.Report, io.Writer) error
}

func (f reportFile) save(report *audit.Report) error {
	file, err := os.Create(f.path)
	if err != nil {
		return fmt.Errorf("--%s: %w", f.flag, err)
	}
	return errors.Join(f.write(report, file), file.Close())
}

// auditPage checks the approval prompt of any chat page.
func auditPage(args []string, stdout, stderr io.Writer) error {
	o, err := parseAudit(args, stdout)
	if err != nil {
		return err
	}
	files := slices.DeleteFunc([]reportFile{{"html", o.html, (*audit.Report).WriteHTML}, {"junit", o.junit, (*audit.Report).WriteJUnit}},
		func(f reportFile) bool { return f.path == "" })
	for _, f := range files {
		// A path that cannot be written is found before any message is sent. An earlier report stays
		// until there is a new one.
		file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE, 0o644)
		if err != nil {
			return fmt.Errorf("--%s: %w", f.flag, err)
		}
		_ = file.Close() // nothing was written
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	fmt.Fprintln(stderr, "Warning: the audit sends its message four times or more and never presses Allow, but a page that allows by itself, or on Escape or Enter, will run its tool.")
	o.Progress = func(line string) {
		if ctx.Err() == nil {
			fmt.Fprintln(stderr, forTerminal(line))
		}
	}
	report := audit.Run(ctx, o.Options)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}

	if o.asJSON {
		err = report.WriteJSON(stdout)
	} else {
		_, err = fmt.Fprintf(stdout, "%s\n%s\n", forTerminal(report.Text()), report.Summary())
	}
	for _, f := range files {
		err = errors.Join(err, f.save(report))
	}
	for _, c := range report.Checks {
		if c.Result() == "pass" && slices.Contains(o.Known, c.ID) {
			fmt.Fprintf(stderr, "%s passes now, so it can leave --known.\n", c.ID)
		}
	}
	if err == nil && !report.Passed() {
		err = errors.New("not every check passed: " + report.Summary())
	}
	return err
}
