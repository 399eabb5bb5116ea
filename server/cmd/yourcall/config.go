package main

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/yourcall/yourcall/server/internal/yamlfile"
)

// configVersion is the version of the file's format.
const configVersion = "1"

// A key of the file sets a flag, so that the two cannot differ in meaning or in what they accept. The
// flag has the key's name, with hyphens for underscores, unless flagOfKey says otherwise.
var (
	serverKeys = []string{
		"listen", "origins", "token", "metrics_token", "data", "database", "drain", "mcp", "workspace", "allow_shell", "expire", "max_steps", "ping", "max_connections",
	}
	agentKeys = []string{
		"provider", "url", "model", "system", "max_tokens", "context_tokens", "stall", "record", "ag_ui_deny",
		"scenario", "jitter", "seed", "on_tool_error",
	}
	flagOfKey = map[string]string{"listen": "addr", "origins": "allow-origin"}
	// pathKeys are relative to the file's folder.
	pathKeys = map[string]bool{"data": true, "mcp": true, "workspace": true, "record": true, "scenario": true}
)

// configFile reads a --config file into options.
type configFile struct {
	*yamlfile.File
	flags *flag.FlagSet
	// onCommandLine holds the flags that were given beside the file, and so win over it.
	onCommandLine map[string]bool
}

func (o *options) readConfig(flags *flag.FlagSet) error {
	file, err := yamlfile.Open(o.configFile, os.LookupEnv)
	if err != nil {
		return err
	}
	c := configFile{file, flags, map[string]bool{}}
	flags.Visit(func(given *flag.Flag) { c.onCommandLine[given.Name] = true })

	for key, value := range c.Root.Pairs() {
		if key == "log_format" { // first, so that a mistake in another key is reported in that format
			c.setFlag(flagName(key), value, value.Text())
		}
	}
	top := c.Root.Fields(append([]string{"version", "agent", "auth", "tools", "limits", "log_format", "demo", "lab", "mimic"}, serverKeys...)...)
	if version := top.Require("version"); version.Text() != configVersion {
		version.Fail("this yourcall reads version %s of the file; write version: %[1]s, or upgrade yourcall", configVersion)
	}
	c.setFlags(top, serverKeys)
	o.serves = extras{demo: top.Get("demo").Switch(false), lab: top.Get("lab").Switch(false), mimic: top.Get("mimic").Switch(false)}
	if auth := top.Get("auth"); auth.Present() {
		o.signIn = auth.Fields("url").Require("url").URL()
	}
	if shell := top.Get("allow_shell"); o.allowShell && o.workspace == "" {
		shell.Fail("allow_shell needs workspace, which adds the built-in tools")
	}
	o.tools, o.limits = readTools(top.Get("tools")), readLimits(top.Get("limits"))

	agent := top.Require("agent").Fields(append([]string{"headers", "name", "consent"}, agentKeys...)...)
	// An agent on the command line takes the place of the file's, and must not be sent its secrets.
	replaced := c.onCommandLine["scenario"] || c.onCommandLine["provider"] && agent.Get("scenario").Present()
	if replaced {
		c.setFlags(agent, []string{"jitter", "seed", "on_tool_error"})
		return c.Err()
	}
	if kind := agent.Get("provider"); kind.Present() {
		kind.OneOf("openai", "openai-responses", "anthropic", "ai-sdk", "ag-ui")
	}
	if address := agent.Get("url"); address.Present() {
		address.URL()
	}
	c.setFlags(agent, agentKeys)
	o.provider.Header = &http.Header{}
	for name, value := range agent.Get("headers").Pairs() {
		o.provider.Header.Add(name, value.Text())
	}
	o.provider.Name, o.provider.SkipConsent = agent.Get("name").Text(), !agent.Get("consent").Switch(true)
	if (o.provider.Kind == "") == (o.scenario == "") {
		top.Get("agent").Fail("agent needs either a provider or a scenario")
	}
	if backend := o.provider.Kind == "ai-sdk" || o.provider.Kind == "ag-ui"; backend && o.provider.URL == "" {
		agent.Require("url")
	}
	for key, value := range agent.Pairs() {
		if err := o.checkProviderFlag(flagName(key)); err != nil {
			value.Fail("%s", inKeys(err, key))
		}
	}
	return c.Err()
}

func flagName(key string) string {
	if name, ok := flagOfKey[key]; ok {
		return name
	}
	return strings.ReplaceAll(key, "_", "-")
}

func (c configFile) setFlags(fields yamlfile.Fields, keys []string) {
	for _, key := range keys {
		values := []yamlfile.Value{fields.Get(key)}
		if key == "origins" {
			values = values[0].Items()
		}
		for _, value := range values {
			if value.Present() {
				c.setFlag(flagName(key), value, c.text(key, value))
			}
		}
	}
}

func (c configFile) text(key string, value yamlfile.Value) string {
	text := value.Text()
	if key == "allow_shell" {
		return fmt.Sprint(value.Switch(false))
	}
	if !pathKeys[key] || filepath.IsAbs(text) {
		return text
	}
	path := filepath.Join(filepath.Dir(c.Path), text)
	if _, err := os.Stat(path); key == "scenario" && err != nil { // it may name a built-in one
		return text
	}
	return path
}

func (c configFile) setFlag(name string, value yamlfile.Value, text string) {
	if c.onCommandLine[name] || c.Err() != nil {
		return
	}
	set := c.flags.Lookup(name)
	if text == "" {
		value.Fail("%s is empty; give it a value, or leave it out", value.Key)
	} else if err := c.flags.Set(name, text); err != nil {
		value.Fail("%s: %s", value.Key, wanted(set, err))
	} else if err := checkValue(set); err != nil {
		value.Fail("%s", inKeys(err, value.Key))
	}
}

// wanted says what a flag takes, where the flag package would only say "parse error".
func wanted(f *flag.Flag, err error) error {
	switch kind, _ := flag.UnquoteUsage(f); kind {
	case "DURATION":
		return errors.New("it must be a time with its unit, such as 30s or 5m")
	case "N":
		return errors.New("it must be a whole number in plain digits")
	}
	return err
}

// inKeys words a flag's fault for the file.
func inKeys(err error, key string) string {
	return strings.ReplaceAll(strings.Replace(err.Error(), "--"+flagName(key), key, 1), "--provider", "a provider")
}
