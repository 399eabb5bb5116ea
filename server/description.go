package server

import "github.com/yourcall/yourcall/server/internal/tool"

// ToolDescription says what a tool does and how it is put to a person, whoever runs it: this program,
// an MCP server or the agent's own backend. A zero field leaves the tool's own declaration as it is.
//
// It describes, and never answers. A backend's request for approval asks whatever its effect.
type ToolDescription struct {
	Effect *Effect
	// RequiresConfirmation, Target, Amount, Currency and Prose are as in Tool.
	RequiresConfirmation     *bool
	Target, Amount, Currency string
	Prose                    []string
	// NeverRemember takes "Don't ask again" away. Disabled keeps the tool from the agent or, if its
	// backend runs it, leaves Deny as the only answer.
	NeverRemember, Disabled bool
	// Sentence and Doing hold templates by language: {"en": "Refund {amount}", "de": "{amount} erstatten"}.
	// A page in another language gets the English one. The Amount is written as money in the page's language.
	Sentence, Doing map[string]string
	// Labels holds, by argument and then by language, what the dialog calls the arguments.
	Labels map[string]map[string]string
}

func (c Config) descriptions() map[string]tool.Description {
	all := map[string]tool.Description{}
	for name, d := range c.Descriptions {
		all[name] = tool.Description(d)
	}
	return all
}
