package gate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/server/internal/digest"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// Preparation is all that can be worked out about a call without its conversation. Making one for a large
// call is slow, so the runner does it while other commands go on.
type Preparation struct {
	prepared tool.Prepared
	tool     Tool
	payload  Payload
	pages    []Page
	// key, sum and shown are digests: of what the call asks, of what its tool is given, and of all
	// that the dialog shows.
	key, sum, shown string
}

// Preparation completes what the tool's Prepare has made of a call's arguments.
func (t Tool) Preparation(arguments string, prepared tool.Prepared) *Preparation {
	p := &Preparation{prepared: prepared, tool: t, payload: Payload{arguments, prepared.Seen}, key: callKey(t.Name, arguments)}
	p.sum = payloadSum(t.Name, p.payload)
	shown := []string{t.fingerprint, p.sum}
	for start, pieces := 0, prepared.Call.Payload; start < len(pieces); {
		page := pieces[start : start+fit(pieces[start:], wire.PayloadBytes)]
		text := string(wire.Marshal(page))
		p.pages, shown = append(p.pages, Page{Start: start, Pieces: text}), append(shown, text)
		start += len(page)
	}
	p.shown = digest.Parts(shown...)
	return p
}

// describe prepares a call that will not run here, so that its tool need not look at anything.
func (t Tool) describe(arguments string) *Preparation {
	return t.Preparation(arguments, t.Describe(arguments))
}

func payloadSum(name string, p Payload) string {
	return digest.Parts(name, p.Arguments, string(p.Seen))
}

func callKey(name, arguments string) string { return digest.Parts(name, canonical(arguments)) }

// canonical makes arguments that differ only in spacing and the order of keys equal.
func canonical(arguments string) string {
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || decoder.InputOffset() < int64(len(strings.TrimSpace(arguments))) {
		return arguments
	}
	return string(wire.Marshal(value))
}

// adopt gives a call its arguments, or new ones. It asks until cover says otherwise.
func (u *update) adopt(k *Call, p *Preparation) {
	view, pieces := p.prepared.Call, p.prepared.Call.Payload
	// Chaining the digests means that an edit back to earlier arguments is still a new payload.
	view.ID, view.Digest = k.Call.ID, digest.Parts(k.Call.ID, k.Call.Digest, p.shown)
	view.Pieces, view.Payload = len(pieces), nil
	view.Fixed = k.remote()
	k.Call, k.InPage = view, p.tool.inPage
	k.inline = slices.Clone(pieces[:fit(pieces, wire.InlineBytes)])
	for i := range k.inline { // or the few that are kept would keep the whole payload in memory
		k.inline[i].Text = strings.Clone(k.inline[i].Text)
	}
	k.Key, k.Fingerprint, k.Bytes, k.Sum = p.key, p.tool.fingerprint, len(p.payload.Arguments), p.sum
	k.Subject, k.Spend, k.Permission = digest.Parts("tool", k.Name, p.prepared.Target), p.prepared.Spend, ""
	if k.FirstKey == "" {
		k.FirstKey = k.Key
	}
	if view.Problem != nil {
		k.refuse(*view.Problem)
	} else if p.tool.Asks() && !u.rules.NoPermissions && !p.prepared.Covers.IsZero() {
		covers := p.prepared.Covers
		k.Call.Covers, k.Call.MayAlways = &covers, mayAlways(view.Effect)
	}
	u.write(AddPayload{view.Digest, p.payload, p.pages})
}
