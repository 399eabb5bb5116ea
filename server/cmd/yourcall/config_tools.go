package main

import (
	"strings"

	"golang.org/x/text/language"

	"github.com/yourcall/yourcall/server"
	"github.com/yourcall/yourcall/server/internal/yamlfile"
)

// readTools reads the file's tools key.
func readTools(all yamlfile.Value) map[string]server.ToolDescription {
	tools := map[string]server.ToolDescription{}
	for name, value := range all.Pairs() {
		keys := value.Fields("effect", "requires_confirmation", "target", "amount", "currency", "prose", "remember", "disabled",
			"sentence", "doing", "labels")
		d := server.ToolDescription{
			Target: keys.Get("target").Text(), Amount: keys.Get("amount").Text(), Currency: keys.Get("currency").Text(),
			NeverRemember: !keys.Get("remember").Switch(true), Disabled: keys.Get("disabled").Switch(false),
			Sentence: byLanguage(keys.Get("sentence")), Doing: byLanguage(keys.Get("doing")), Labels: map[string]map[string]string{},
		}
		if effect := keys.Get("effect"); effect.Present() {
			word := effect.OneOf("reads", "changes", "sends", "deletes", "spends", "undeclared")
			d.Effect = new(server.Effect(strings.TrimPrefix(word, "undeclared")))
		}
		if confirm := keys.Get("requires_confirmation"); confirm.Present() {
			d.RequiresConfirmation = new(confirm.Switch(true))
		}
		for _, argument := range keys.Get("prose").Items() {
			d.Prose = append(d.Prose, argument.Text())
		}
		for argument, label := range keys.Get("labels").Pairs() {
			d.Labels[argument] = byLanguage(label)
		}
		tools[name] = d
	}
	return tools
}

// byLanguage reads a text that may be given once, or for each of several languages.
func byLanguage(value yamlfile.Value) map[string]string {
	if !value.Present() {
		return nil
	}
	if !value.IsMapping() {
		return map[string]string{"en": value.Text()}
	}
	texts := map[string]string{}
	for name, text := range value.Pairs() {
		tag, err := language.Parse(name)
		if err != nil {
			text.Fail(`%.40q is not a language such as en or pt-BR; put a sentence that begins with "{" in quotes`, name)
		}
		texts[strings.ToLower(tag.String())] = text.Text()
	}
	return texts
}
