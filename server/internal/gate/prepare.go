package gate

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
	"github.com/yourcall/yourcall/server/internal/tool"
)

// preparation is all that can be worked out about a call without its conversation.
type preparation struct {
	tool.Prepared
	tool              knownTool
	arguments         string
	key, given, shown string
	pages             []journal.Page
}

func (g *Gate) prepare(ctx context.Context, name, arguments string, remote bool) *preparation {
	p := &preparation{tool: g.tool(name, remote), arguments: arguments}
	var err error
	p.Prepared, err = guarded(g, func() (tool.Prepared, error) { return p.tool.Prepare(ctx, arguments), nil })
	if err != nil {
		p.Call = describe.Call("", name, arguments, p.tool.Effect, "")
		p.refuse(phrase(err))
	}
	p.key = callKey(name, arguments)
	p.given = digest(name, arguments, string(p.Seen))
	shown := []string{p.tool.fingerprint, p.given}
	for start, pieces := 0, p.Call.Payload; start < len(pieces); {
		page := pieces[start : start+fit(pieces[start:], wire.PayloadBytes)]
		text := string(marshal(page))
		p.pages, shown = append(p.pages, journal.Page{Start: start, Pieces: text}), append(shown, text)
		start += len(page)
	}
	p.shown = digest(shown...)
	return p
}

func (p *preparation) refuse(problem words.Phrase) { p.Call.Problem = &problem }

func callKey(name, arguments string) string { return digest(name, canonical(arguments)) }

// canonical makes arguments that differ only in spacing and the order of keys equal.
func canonical(arguments string) string {
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || decoder.InputOffset() < int64(len(strings.TrimSpace(arguments))) {
		return arguments
	}
	return string(marshal(value))
}

// adopt gives a call its arguments, or new ones. It asks until cover says otherwise.
func (c *conversation) adopt(k *call, p *preparation) {
	view := p.Call
	// Chaining the digests means that an edit back to earlier arguments is still a new payload.
	view.ID, view.Digest = k.Call.ID, digest(k.Call.ID, k.Call.Digest, p.shown)
	view.Pieces, view.Payload = len(p.Call.Payload), nil
	view.Fixed = k.remote()
	k.Call = view
	k.inline = append([]wire.Piece(nil), p.Call.Payload[:fit(p.Call.Payload, wire.InlineBytes)]...)
	for i := range k.inline { // or the few that are kept would keep the whole payload in memory
		k.inline[i].Text = strings.Clone(k.inline[i].Text)
	}
	k.Key, k.Fingerprint, k.Bytes, k.Sum = p.key, p.tool.fingerprint, len(p.arguments), p.given
	k.Subject, k.Spend, k.Permission = digest("tool", k.Name, p.Target), p.Spend, ""
	if k.FirstKey == "" {
		k.FirstKey = k.Key
	}
	if view.Problem != nil {
		k.refuse(*view.Problem)
	} else if p.tool.Asks() && !c.gate.config.NoPermissions && !p.Covers.IsZero() {
		covers := p.Covers
		k.Call.Covers, k.Call.MayAlways = &covers, mayAlways(view.Effect)
	}
	c.pending.AddPayload(view.Digest, p.arguments, p.Seen, p.pages)
}
