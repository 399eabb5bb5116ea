package tool

import (
	"encoding/json"
	"testing"
)

func TestFormatIsAnAnnotationInEveryDraft(t *testing.T) {
	for _, draft := range []string{"draft-04/schema#", "draft-06/schema#", "draft-07/schema#", "draft/2019-09/schema", "draft/2020-12/schema"} {
		tool := &Tool{Name: "t", Schema: json.RawMessage(`{"$schema":"http://json-schema.org/` + draft + `","type":"object",
			"definitions":{"when":{"type":"string","format":"date-time"}},
			"properties":{"at":{"$ref":"#/definitions/when"},"a/b ~%é":{"anyOf":[{"format":"regex"}]},
				"to":{"items":{"format":"email"}},"format":{"enum":[{"format":"csv"}]}}}`)}
		for arguments, valid := range map[string]bool{
			`{"at":"2026-01-02 10:00","a/b ~%é":"(?!x","to":["Ann <a@b>"],"format":{"format":"csv"}}`: true,
			`{"at":1}`:      false,
			`{"format":{}}`: false,
		} {
			if problem := tool.Prepare(t.Context(), arguments).Call.Problem; (problem == nil) != valid {
				t.Errorf("%s: %s has the problem %v", draft, arguments, problem)
			}
		}
	}
}
