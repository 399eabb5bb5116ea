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
	"strings"
	"syscall"
	"time"

	"github.com/yourcall/yourcall/server/internal/qa/audit"
)

const aboutAudit = `Sends a message to the chat at URL, in a headless Chromium, and checks its approval prompt with real
keys. It never presses Allow, but a page that allows by itself will run its tool. Exits 1 unless every
check passes.`

type auditOptions struct {
	audit.Options
	asJSON bool
	html   string
}

func parseAudit(args []string, stdout io.Writer) (o auditOptions, err error) {
	flags := flag.NewFlagSet("audit URL", flag.ContinueOnError)
	flags.BoolVar(&o.asJSON, "json", false, "print the checks as one JSON object")
	flags.StringVar(&o.html, "html", "", "also write a report with the timeline and screenshots to `FILE`")
	flags.StringVar(&o.Message, "message", "Please create a file named hello.txt.", "the `TEXT` to send, which should make the agent propose a tool")
	flags.DurationVar(&o.Timeout, "timeout", 25*time.Second, "the `TIME` to wait for the page, for its composer and for its prompt")
	flags.DurationVar(&o.Wait, "wait", 15*time.Second, "the `TIME` for which the prompt is left unanswered")
	flags.StringVar(&o.Browser, "browser", "", "the `PATH` of Chromium or Chrome (default $CHROMIUM, or the one installed)")
	flags.BoolVar(&o.Serial, "serial", false, "run one round at a time, for a chat whose tabs share a conversation")
	flags.StringVar(&o.Selectors.Composer, "composer", "", "a CSS `SELECTOR` for the field to type in")
	flags.StringVar(&o.Selectors.Send, "send", "", "a CSS `SELECTOR` for a button to click instead of pressing Enter")
	flags.StringVar(&o.Selectors.Prompt, "prompt", "", "a CSS `SELECTOR` for the approval prompt")
	flags.StringVar(&o.Selectors.Deny, "deny", "", "a CSS `SELECTOR` for Deny, which the audit presses")
	flags.StringVar(&o.Selectors.Allow, "allow", "", "a CSS `SELECTOR` for Allow, which it never presses")

	var addresses []string
	// Parsing stops at the URL and goes on after it.
	for flags.SetOutput(io.Discard); flags.Parse(args) == nil && flags.NArg() > 0; args = flags.Args()[1:] {
		addresses = append(addresses, flags.Arg(0))
	}
	if err := parseFlags(flags, args, aboutAudit, stdout); err != nil {
		return o, err
	}
	o.Browser, o.Screenshots = cmp.Or(o.Browser, os.Getenv("CHROMIUM")), o.html != ""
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
	}
	return o, nil
}

// auditPage checks the approval prompt of any chat page.
func auditPage(args []string, stdout, stderr io.Writer) error {
	o, err := parseAudit(args, stdout)
	if err != nil {
		return err
	}
	var page *os.File
	if o.html != "" {
		// A path that cannot be written is found before any message is sent. An earlier report stays
		// until there is a new one.
		if page, err = os.OpenFile(o.html, os.O_WRONLY|os.O_CREATE, 0o644); err != nil {
			return fmt.Errorf("--html: %w", err)
		}
		_ = page.Close() // nothing was written
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	fmt.Fprintln(stderr, "Warning: the audit sends its message four times and never presses Allow, but a page that allows by itself, or on Escape or Enter, will run its tool.")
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
	if err == nil && o.html != "" {
		if page, err = os.Create(o.html); err == nil {
			err = errors.Join(report.WriteHTML(page), page.Close())
		}
	}
	if err == nil && !report.Passed() {
		err = errors.New("not every check passed: " + report.Summary())
	}
	return err
}
