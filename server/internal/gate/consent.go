package gate

import (
	"github.com/yourcall/yourcall/app/describe"
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/digest"
)

func hostSubject(host string) string { return digest.Parts("host", host) }

// useConsent reports whether the owner lets messages go to the agent. If so, the outcome relies on it.
func (u *update) useConsent() bool {
	if u.rules.host == "" || u.rules.SkipConsent {
		return true
	}
	subject := hostSubject(u.rules.host)
	p, ok := u.permissions.find(func(p Permission) bool { return p.Subject == subject })
	if ok {
		u.relyOn(p)
	}
	return ok
}

// askConsent holds a message or a Retry back.
func (u *update) askConsent(p prompt) {
	consent := &wire.Consent{ID: u.newID("consent"), Host: u.rules.agentName(), Text: p.text, Request: p.request}
	consent.Digest = u.rules.consentDigest(consent)
	if p.context != nil {
		consent.Also = append(consent.Also, words.New("gate.also.context", "context", describe.Marked(string(p.context))))
	}
	if u.rules.SendsUser {
		consent.Also = append(consent.Also, words.New("gate.also.user"))
	}
	if u.head.Messages > 0 {
		consent.Also = append(consent.Also, words.New("gate.also.history"))
	}
	if u.rules.HasSystemPrompt {
		consent.Also = append(consent.Also, words.New("gate.also.system"))
	}
	count := len(u.Toolbox().offered())
	if u.rules.OffersOnlyPageTools {
		count -= len(u.rules.offered)
	}
	if count > 0 {
		consent.Also = append(consent.Also, words.Counted("gate.also.tools", count))
	}
	u.head.Consent, u.head.ConsentContext = consent, p.context
	u.out.Writes.Durable = true
	u.enter(wire.AwaitingConsent, wire.Proposed, nil)
}

// consentDigest covers the real host, whatever name the person is shown for it.
func (r *Rules) consentDigest(consent *wire.Consent) string {
	return digest.Parts(consent.ID, r.host, consent.Text)
}

func (u *update) answerHost(r wire.Request) error {
	consent := u.head.Consent
	if consent == nil || consent.ID != r.Proposal {
		if !r.Allow {
			return u.lateDeny(r)
		}
		return words.New("gate.stale")
	}
	held := prompt{consent.Text, u.head.ConsentContext, consent.Request}
	covers := words.New("gate.consent", "host", consent.Host)
	switch {
	case !r.Allow:
		u.out.ClosesQuestion = true
		u.log(Record{Kind: ConsentDenied, Sentence: covers.Text})
		u.enter(wire.Cancelled, wire.ConsentDenied, nil)
	case r.Digest != consent.Digest:
		return words.New("gate.changed")
	case consent.Digest != u.rules.consentDigest(consent):
		// The server was restarted with another provider, which this answer is not about.
		u.begin(held)
	default:
		u.page = u.asker
		u.grant(wire.Always, Permission{Subject: hostSubject(u.rules.host), Covers: covers})
		u.beginConsented(held)
	}
	u.noteAnswer(r)
	u.out.Writes.Durable = true
	return nil
}
