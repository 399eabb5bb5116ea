package gate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// Permission is a remembered Allow, or consent for a host. A store keeps its JSON.
type Permission struct {
	ID           string    `json:"id"`
	Owner        string    `json:"owner"`
	Conversation string    `json:"conversation,omitempty"` // empty: all of the owner's
	Granted      time.Time `json:"granted"`
	// Subject stands for what is covered: a tool and its target, or a host.
	Subject string       `json:"subject"`
	Covers  words.Phrase `json:"covers"`
	// Tool and Fingerprint are empty for consent.
	Tool        string `json:"tool,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// InPage means that the tool is a page's, which no server knows until that page is open.
	InPage bool `json:"inPage,omitempty"`
	// Left is how much may still be spent, as a decimal.
	Left string `json:"left,omitempty"`
}

func (p Permission) scope() wire.Scope {
	if p.Conversation == "" {
		return wire.Always
	}
	return wire.ThisChat
}

func (p Permission) replaces(other Permission) bool {
	return p.Subject == other.Subject && p.Conversation == other.Conversation
}

func (p Permission) record(kind Kind) Record {
	return Record{Kind: kind, Tool: p.Tool, Sentence: p.Covers.Text, Permission: p.ID, Scope: p.scope()}
}

// withAmountLeft puts what is left of a total in place of the total, before any currency.
func (p Permission) withAmountLeft() words.Phrase {
	amount, ok := p.Covers.Args["amount"]
	if !ok || p.Left == "" {
		return p.Covers
	}
	if money, written := p.Covers.Parts["amount"]; written {
		return p.Covers.With("amount", words.Money(p.Left, money.Args["currency"]))
	}
	covers := words.Phrase{Key: p.Covers.Key, Args: maps.Clone(p.Covers.Args)}
	covers.Args["amount"] = p.Left
	if _, currency, ok := strings.Cut(amount, " "); ok {
		covers.Args["amount"] += " " + currency
	}
	covers.Text = words.English().Say(covers)
	return covers
}

// permissions are those that hold in a conversation, oldest first.
type permissions []Permission

func (all permissions) find(matches func(Permission) bool) (Permission, bool) {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i], true
	}
	return Permission{}, false
}

func (all permissions) byID(id string) (Permission, bool) {
	return all.find(func(p Permission) bool { return p.ID == id })
}

func (all permissions) list() []wire.Permission {
	var list []wire.Permission
	for _, p := range all {
		list = append(list, wire.Permission{ID: p.ID, Covers: p.withAmountLeft(), Scope: p.scope()})
	}
	return list
}

// mayAlways reports whether an effect is mild enough to be allowed in every chat.
func mayAlways(effect wire.Effect) bool { return effect == wire.Reads || effect == wire.Changes }

func (k *Call) mayRemember(scope wire.Scope) bool {
	switch scope {
	case wire.Once:
		return true
	case wire.ThisChat:
		return k.Call.Covers != nil
	case wire.Always:
		return k.Call.Covers != nil && mayAlways(k.Call.Effect)
	}
	return false
}

func (u *update) grant(scope wire.Scope, p Permission) {
	p.ID, p.Owner, p.Granted = u.newID("perm"), u.owner, u.now
	if scope == wire.ThisChat {
		p.Conversation = u.id
	}
	if earlier, ok := u.permissions.find(p.replaces); ok {
		// This proposal's calls that rest on the earlier grant go on, paid from the earlier total.
		p.ID = earlier.ID
		for _, k := range u.head.Step.all() {
			k.Paid = k.Paid || k.Permission == p.ID
		}
	}
	u.putPermission(p)
	u.log(p.record(Granted))
}

func (u *update) revoke(r wire.Request) error {
	p, ok := u.permissions.byID(r.Permission)
	if !ok {
		return words.New("gate.not_found")
	}
	u.out.Writes.Durable = true
	u.dropPermission(p, Revoked)
	return nil
}

func (u *update) putPermission(p Permission) {
	u.forgetPermission(p)
	u.permissions = append(u.permissions, p)
	slices.SortFunc(u.permissions, func(a, b Permission) int { // as a store gives them
		return cmp.Or(cmp.Compare(a.Granted.UnixMilli(), b.Granted.UnixMilli()), cmp.Compare(a.Subject, b.Subject))
	})
	u.write(PutPermission{p})
}

func (u *update) dropPermission(p Permission, why Kind) {
	u.forgetPermission(p)
	u.write(DropPermission{p})
	u.log(p.record(why))
}

// forgetPermission takes a permission out of a new copy of the list, and has the change announced.
func (u *update) forgetPermission(p Permission) {
	u.permissions, u.permissionsChanged = slices.DeleteFunc(slices.Clone(u.permissions), p.replaces), true
	u.sharedPermissionsChanged = u.sharedPermissionsChanged || p.scope() == wire.Always
}

// relyOn makes the outcome depend on a permission. One for this chat needs no check, since it cannot
// change without the chat's head.
func (u *update) relyOn(p Permission) {
	if p.scope() == wire.Always {
		u.write(RequirePermission{p})
	}
}

func (c PermissionsRead) apply(u *update) error {
	u.by = c.By
	u.permissionsChanged = !slices.EqualFunc(u.permissions, c.Permissions, func(a, b Permission) bool {
		return a.ID == b.ID && a.Left == b.Left && a.Granted.Equal(b.Granted)
	})
	u.permissions = c.Permissions
	return nil
}

// Permissions lists those that hold in the conversation, as a widget is told them.
func (s State) Permissions() []wire.Permission { return s.permissions.list() }
