package gate

import (
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
)

func hostSubject(host string) string { return digest("host", host) }

// consented reports whether the owner lets messages go where the source would send them.
func (c *conversation) consented() bool {
	host := c.gate.config.Source.Host()
	if host == "" {
		return true
	}
	subject := hostSubject(host)
	for _, p := range c.permissions() {
		if p.Subject == subject {
			return true
		}
	}
	return false
}

// askConsent holds a message back. With no text, what waits is a Retry.
func (c *conversation) askConsent(text, request string) {
	config := c.gate.config
	consent := &wire.Consent{ID: newID("consent"), Host: config.Source.Host(), Text: text, Request: request}
	consent.Digest = digest(consent.ID, consent.Host, text)
	if c.Messages > 0 {
		consent.Also = append(consent.Also, words.New("gate.also.history"))
	}
	if config.HasSystemPrompt {
		consent.Also = append(consent.Also, words.New("gate.also.system"))
	}
	if count := len(config.Tools); count > 0 {
		consent.Also = append(consent.Also, words.Counted("gate.also.tools", count))
	}
	c.Consent = consent
	c.pending.Durable = true
	c.enter(wire.AwaitingConsent, wire.Proposed, nil)
}

func (c *conversation) answerHost(r wire.Request) error {
	consent := c.Consent
	if consent == nil || consent.ID != r.Proposal {
		if !r.Allow {
			return c.lateDeny(r)
		}
		return words.New("gate.stale")
	}
	covers := words.New("gate.consent", "host", consent.Host)
	switch {
	case !r.Allow:
		c.pending.dismisses = true
		c.log(journal.Record{Kind: journal.ConsentDenied, Sentence: covers.Text})
		c.enter(wire.Cancelled, wire.ConsentDenied, nil)
	case r.Digest != consent.Digest:
		return words.New("gate.changed")
	case consent.Host != c.gate.config.Source.Host():
		// The server was restarted with another provider, which this answer is not about.
		c.begin(consent.Text, consent.Request)
	default:
		c.grant(wire.Always, journal.Permission{Subject: hostSubject(consent.Host), Covers: covers})
		c.beginConsented(consent.Text, consent.Request)
	}
	c.noteAnswer(r)
	c.pending.Durable = true
	return nil
}
