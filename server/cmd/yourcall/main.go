// Command yourcall serves a chat in which an agent's tool call runs only after a person allows it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/store/postgres"
	"github.com/yourcall/yourcall/server/internal/store/sqlite"
)

// version is set in a release, with -ldflags "-X main.version=...".
var version string

type command struct {
	name, summary string
	run           func(args []string, stdout, stderr io.Writer) error
}

var commands = []command{
	{"serve", "serve the chat, with a replayed or a live agent", serve},
	{"inspect", "print what a recorded stream says", inspect},
	{"log", "print who answered what, and when", printLog},
	{"copy", "copy a data folder's journal into PostgreSQL", copyJournal},
	{"audit", "check the approval prompt of any chat page, with real keys", auditPage},
	{"version", "print the version", printVersion},
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) (exitCode int) {
	if len(args) == 0 {
		printUsage(stderr)
		return 2
	}
	name, args := strings.TrimLeft(args[0], "-"), args[1:]
	if name == "help" || name == "h" {
		if len(args) == 0 {
			printUsage(stdout)
			return 0
		}
		name, args = args[0], []string{"--help"}
	}
	for _, c := range commands {
		if c.name != name {
			continue
		}
		err := c.run(args, stdout, stderr)
		if err == nil || errors.Is(err, flag.ErrHelp) {
			return 0
		}
		if errors.As(err, new(loggedError)) {
			stderr = io.Discard
		}
		fmt.Fprintf(stderr, "yourcall %s: %s\n", name, forTerminal(err.Error()))
		if _, ok := errors.AsType[usageError](err); ok {
			fmt.Fprintf(stderr, "Run 'yourcall %s --help' for its flags.\n", name)
			return 2
		}
		return 1
	}
	fmt.Fprintf(stderr, "yourcall: there is no command %q\n\n", name)
	printUsage(stderr)
	return 2
}

func printUsage(w io.Writer) {
	fmt.Fprint(w, "yourcall is a chat in which an agent's tool call runs only after a person allows it.\n\n")
	fmt.Fprint(w, "usage: yourcall COMMAND [flags]\n\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-9s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\nStart with 'yourcall serve'. 'yourcall COMMAND --help' lists a command's flags.\n")
}

// parseFlags reads a command line that has only flags. For --help it prints about and the flags.
func parseFlags(flags *flag.FlagSet, args []string, about string, stdout io.Writer) error {
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(stdout, "usage: yourcall %s [flags]\n\n%s\n\n", flags.Name(), about)
		flags.VisitAll(func(f *flag.Flag) {
			value, usage := flag.UnquoteUsage(f)
			if f.DefValue != "" && f.DefValue != "0" && f.DefValue != "false" {
				usage += " (default " + f.DefValue + ")"
			}
			fmt.Fprintf(stdout, "  %s\n      %s\n", strings.TrimSpace("--"+f.Name+" "+value), usage)
		})
		return err
	case err != nil:
		return usageError{explained(flags, err)}
	case flags.NArg() > 0:
		return usageError{fmt.Errorf("%q is not a flag", flags.Arg(0))}
	}
	return nil
}

// explained words a command line's "parse error" as wanted does.
func explained(flags *flag.FlagSet, err error) error {
	problem, unparsed := strings.CutSuffix(err.Error(), ": parse error")
	if f := flags.Lookup(problem[strings.LastIndex(problem, " -")+len(" -"):]); unparsed && f != nil {
		return fmt.Errorf("%s: %w", problem, wanted(f, errors.New("it cannot be read")))
	}
	return err
}

func printVersion(args []string, stdout, _ io.Writer) error {
	const about = "Prints the versions of the program, its wire protocol, and its formats of a journal file and a database."
	if err := parseFlags(flag.NewFlagSet("version", flag.ContinueOnError), args, about, stdout); err != nil {
		return err
	}
	name := version
	if build, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = build.Main.Version
	}
	_, err := fmt.Fprintf(stdout, "yourcall %s (protocol %d, journal format %d, database format %d)\n", name, wire.Version, sqlite.Format(), postgres.Format())
	return err
}
