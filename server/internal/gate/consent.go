package gate

import (
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/digest"
)

func hostSubject(host string) string { return digest.Parts("host", host) }

// useConsent reports whether the owner lets messages go to the agent. If so, the outcome relies on it.
func (u *update) useConsent() bool {
	if u.rules.host == "" {
		return true
	}
	subject := hostSubject(u.rules.host)
	p, ok := u.permissions.find(func(p Permission) bool { return p.Subject == subject })
	if ok {
		u.relyOn(p)
	}
	return ok
}

// askConsent holds a message back. With no text, what waits is a Retry.
func (u *update) askConsent(text, request string) {
	consent := &wire.Consent{ID: u.newID("consent"), Host: u.rules.host, Text: text, Request: request}
	consent.Digest = digest.Parts(consent.ID, consent.Host, text)
	if u.head.Messages > 0 {
		consent.Also = append(consent.Also, words.New("gate.also.history"))
	}
	if u.rules.HasSystemPrompt {
		consent.Also = append(consent.Also, words.New("gate.also.system"))
	}
	if count := len(u.rules.Tools); count > 0 {
		consent.Also = append(consent.Also, words.Counted("gate.also.tools", count))
	}
	u.head.Consent = consent
	u.out.Writes.Durable = true
	u.enter(wire.AwaitingConsent, wire.Proposed, nil)
}

func (u *update) answerHost(r wire.Request) error {
	consent := u.head.Consent
	if consent == nil || consent.ID != r.Proposal {
		if !r.Allow {
			return u.lateDeny(r)
		}
		return words.New("gate.stale")
	}
	covers := words.New("gate.consent", "host", consent.Host)
	switch {
	case !r.Allow:
		u.out.ClosesQuestion = true
		u.log(Record{Kind: ConsentDenied, Sentence: covers.Text})
		u.enter(wire.Cancelled, wire.ConsentDenied, nil)
	case r.Digest != consent.Digest:
		return words.New("gate.changed")
	case consent.Host != u.rules.host:
		// The server was restarted with another provider, which this answer is not about.
		u.begin(consent.Text, consent.Request)
	default:
		u.grant(wire.Always, Permission{Subject: hostSubject(consent.Host), Covers: covers})
		u.beginConsented(consent.Text, consent.Request)
	}
	u.noteAnswer(r)
	u.out.Writes.Durable = true
	return nil
}
