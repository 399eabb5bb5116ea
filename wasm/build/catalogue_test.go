package main

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/yourcall/yourcall/app/words"
)

func TestTheCatalogueReadsBackWhole(t *testing.T) {
	text, err := catalogue()
	var got map[string]words.Message
	if err != nil || json.Unmarshal(text, &got) != nil || !reflect.DeepEqual(got, words.English().Messages) {
		t.Fatalf("en.json is not the English catalogue (%v):\n%s", err, text)
	}
}
