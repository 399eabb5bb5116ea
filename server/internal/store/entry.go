package store

import (
	"encoding/json"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/markdown"
)

// decodeLongReply reads an entry if it is a reply of several pages, and reports whether it is. One that was
// stored before there were pages has all its blocks, which as nodes could take gigabytes. They are left out.
func decodeLongReply(data []byte, into *wire.Entry) bool {
	var e struct {
		wire.Entry
		Blocks skipped `json:"blocks"`
	}
	if len(data) < markdown.ParsedBytes || json.Unmarshal(data, &e) != nil || e.Kind != wire.ReplyEntry && e.Kind != wire.ReasoningEntry {
		return false
	}
	if e.Pages == 0 {
		e.Pages = markdown.Paginate(e.Text, true).Count()
	}
	if e.Pages > 1 {
		*into = e.Entry
	}
	return e.Pages > 1
}

type skipped struct{}

func (skipped) UnmarshalJSON([]byte) error { return nil }
