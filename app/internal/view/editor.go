package view

import (
	"strconv"
	"strings"

	ui "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
)

// Arguments returns a whole call's arguments as the JSON text that the tool would be given.
func Arguments(call wire.Call) string {
	var texts []string // joined at once, since a text that grows to megabytes is copied many times
	for _, piece := range call.Payload[rawStart(call):] {
		texts = append(texts, piece.Text)
	}
	return strings.Join(texts, "")
}

// editor must be given the same call for as long as it is open: a field whose value changed in the
// view would lose what was typed in it.
func (m *Model) editor(call wire.Call) ui.UI {
	q := m.Machine.Question
	faulty, named := q.EditError.Args["field"]
	fault := func(shown bool) ui.UI {
		return when(shown, func() ui.UI {
			return el("p", attrs{"class", "yc-fault", "id", m.id("fault")}, m.markedPhrase(q.EditError)...)
		})
	}
	var fields []ui.UI
	placed := false
	for i, field := range describe.Fields(Arguments(call)) {
		invalid := named && !placed && faulty == field.Name
		placed = placed || invalid
		value := field.Value
		if i < len(q.Values) {
			value = q.Values[i]
		}
		label := describe.Marked(field.Name)
		if field.JSON {
			label = m.Say("dialog.edit.json", "name", label)
		}
		a := attrs{"class", "yc-argument", "dir", "auto", "spellcheck", "false", "autocapitalize", "off", "value", value,
			"aria-invalid", textIf(invalid, "true"), "aria-describedby", textIf(invalid, m.id("fault"))}
		control := el("input", append(a, "type", "text", "autocomplete", "off"))
		if strings.ContainsAny(field.Value, " \r\n") || field.Value == "" {
			rows := min(10, 2+strings.Count(field.Value, "\n")+len(field.Value)/60)
			control = el("textarea", append(a, "rows", strconv.Itoa(rows)))
		}
		fields = append(fields, el("label", attrs{"class", "yc-field"}, text("span", "yc-label", label), control), fault(invalid))
	}
	return div("yc-editor", append(fields, fault(!placed && !q.EditError.IsZero()),
		div("yc-actions", button("unedit", m.Say("dialog.edit.cancel")), button("save", m.Say("dialog.edit.save"))))...)
}
