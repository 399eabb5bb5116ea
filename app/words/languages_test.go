package words

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func shipped(t *testing.T, code string) (messages map[string]Message) {
	t.Helper()
	if err := json.Unmarshal(Translation(code), &messages); err != nil {
		t.Fatalf("%s.json: %v", code, err)
	}
	return messages
}

func TestEachFileIsALanguage(t *testing.T) {
	entries, _ := translations.ReadDir("languages")
	var codes []string
	for _, entry := range entries {
		codes = append(codes, strings.TrimSuffix(entry.Name(), ".json"))
	}
	if !slices.Equal(codes, Languages()) {
		t.Errorf("the files are %q and the languages %q", codes, Languages())
	}
}

func TestEachLanguageHasEverySentenceAndNoOther(t *testing.T) {
	for _, code := range Languages() {
		messages := shipped(t, code)
		for key, english := range English().Messages {
			// A number word would have to agree with its noun, so the languages use digits.
			if _, found := messages[key]["other"]; !found && !strings.HasPrefix(key, "number.") {
				t.Errorf("languages/%s.json lacks %s: %q", code, key, english["other"])
			}
		}
		for key := range messages {
			if English().Messages[key] == nil {
				t.Errorf("languages/%s.json has %s, which English has not", code, key)
			}
		}
	}
}

// values lists the names in braces. The three that stand for a message's count are one.
func values(form string, counted bool) map[string]bool {
	names := map[string]bool{}
	for _, name := range regexp.MustCompile(`\{\w+\}`).FindAllString(form, -1) {
		if counted && strings.EqualFold(name, "{number}") {
			name = "{count}"
		}
		names[name] = true
	}
	return names
}

// A sentence that lost {path} would ask about a call without naming its target.
func TestATranslationNamesTheSameValues(t *testing.T) {
	for _, code := range Languages() {
		for key, message := range shipped(t, code) {
			english := English().Messages[key]
			counted := len(english) > 1
			for category, form := range message {
				got, want := values(form, counted), values(english["other"], counted)
				if category == "one" || category == "two" { // the words may say the count
					if category == "one" && counted {
						want = values(english["one"], counted)
					}
					delete(got, "{count}")
					delete(want, "{count}")
				}
				if key == "change.lines" && got["{count}"] { // a first line and a count say as much as a first and a last
					got["{last}"] = true
					delete(got, "{count}")
				}
				if !maps.Equal(got, want) || !slices.Contains([]string{"zero", "one", "two", "few", "many", "other"}, category) {
					t.Errorf("%s, %s, %s: %q does not fit %q", code, key, category, form, english["other"])
				}
			}
		}
	}
}

func TestAValueKeepsItsOrderInARightToLeftSentence(t *testing.T) {
	arabic := Catalogue{Messages: shipped(t, "ar")}
	for path, want := range map[string]string{
		"notes/a.txt": "حذف notes/a.txt",
		"49.99":       "حذف 49.99",
		"ملف":         "حذف ملف",
		"/tmp/a":      "حذف \u2068/tmp/a\u2069",
		"build/":      "حذف \u2068build/\u2069",
		"2024-01":     "حذف \u20682024-01\u2069",
		"a ملف b":     "حذف \u2068a ملف b\u2069",
	} {
		phrase := New("tools.delete_file", "path", path)
		if got, bare := arabic.Say(phrase), arabic.SayBare(phrase); got != want || bare != "حذف "+path || phrase.Text != "Delete "+path {
			t.Errorf("%s is %q, and bare %q", path, got, bare)
		}
	}
	if got := arabic.SayBare(New("tools.no_shell")); !strings.HasSuffix(got, " --allow-shell") {
		t.Errorf("got %q", got)
	}
}
