package gate

import (
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
	"github.com/yourcall/yourcall/server/internal/journal"
)

// mayAlways reports whether an effect is mild enough to be allowed in every chat.
func mayAlways(effect wire.Effect) bool { return effect == wire.Reads || effect == wire.Changes }

func (k *call) mayRemember(scope wire.Scope) bool {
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

func scopeOf(p journal.Permission) wire.Scope {
	if p.Conversation == "" {
		return wire.Always
	}
	return wire.ThisChat
}

// permissions returns those that are stored, without the change in the making.
func (c *conversation) permissions() []journal.Permission {
	all, err := c.journal.Permissions(c.owner, c.id)
	c.read(err)
	return all
}

// cover decides whether a call that has just arrived needs an answer.
func (c *conversation) cover(k *call) {
	if k.Call.Problem != nil {
		return
	}
	if !c.gate.tool(k.Name, k.remote()).Asks() {
		k.Call.NoAnswer = true
		return
	}
	if k.Call.Covers == nil || c.Turn.bars(k) || c.repeatsSpend(k) {
		return
	}
	for _, p := range c.permissions() {
		if p.Subject == k.Subject && p.Fingerprint == k.Fingerprint && c.affords(p, k) {
			k.Call.NoAnswer, k.Permission = true, p.ID
			return
		}
	}
}

// mustAsk reports whether a call is known to need an answer. One that is still arriving may turn
// out to be covered, if its tool has any permission.
func (c *conversation) mustAsk(k *call) bool {
	if k.Name == "" || !k.asks() {
		return false
	}
	return k.Ended || c.Turn.BarsAll || c.gate.config.NoPermissions ||
		!slices.ContainsFunc(c.permissions(), func(p journal.Permission) bool { return p.Tool == k.Name })
}

// spendKey is equal for calls that spend the same amount on the same target, and empty for a call
// that spends nothing.
func (k *call) spendKey() string {
	if amount, ok := new(big.Rat).SetString(k.Spend); ok {
		return k.Subject + " " + amount.RatString()
	}
	return ""
}

// repeatsSpend reports whether a call spends what one in this chat has spent, or is about to.
func (c *conversation) repeatsSpend(k *call) bool {
	key := k.spendKey()
	return key != "" && (c.history.spends[key] ||
		slices.ContainsFunc(c.Step.calls, func(other *call) bool { return other != k && other.spendKey() == key }))
}

// affords reports whether a permission's total covers a call, after the proposal's other calls.
func (c *conversation) affords(p journal.Permission, k *call) bool {
	if k.Call.Effect != wire.Spends {
		return true
	}
	left, ok := subtract(p.Left, k.Spend)
	for _, other := range c.Step.calls {
		if ok && other.Permission == p.ID {
			left, ok = subtract(left, other.Spend)
		}
	}
	return ok
}

// subtract takes a positive decimal from a total that is no smaller, exactly.
func subtract(total, amount string) (string, bool) {
	left, totalOK := new(big.Rat).SetString(total)
	spend, amountOK := new(big.Rat).SetString(amount)
	if !totalOK || !amountOK || spend.Sign() <= 0 || left.Sub(left, spend).Sign() < 0 {
		return "", false
	}
	digits, exact := left.FloatPrec()
	return left.FloatString(digits), exact
}

// dropLapsed takes back what cover granted if the permission has gone since, and refuses calls
// whose tool has changed. It reports whether any call changed.
func (c *conversation) dropLapsed() (changed bool) {
	for _, k := range c.Step.calls {
		switch t := c.gate.tool(k.Name, k.remote()); {
		case !k.open() || !k.Ended || k.Call.Problem != nil:
			continue
		case k.Fingerprint != t.fingerprint && k.Fingerprint == t.earlier:
			k.Fingerprint = t.fingerprint
		case k.Fingerprint != t.fingerprint:
			k.refuse(words.New("gate.tool_changed"))
		case k.Permission != "" && c.permissionFor(k) == nil:
			k.Call.NoAnswer, k.Permission = false, ""
		default:
			continue
		}
		c.putCall(k)
		changed = true
	}
	return changed
}

func (c *conversation) permissionFor(k *call) *journal.Permission {
	for _, p := range c.permissions() {
		if p.ID == k.Permission {
			return &p
		}
	}
	return nil
}

// usePermission reports whether a call's permission still holds, and takes a spend off its total.
func (c *conversation) usePermission(k *call) bool {
	p := c.permissionFor(k)
	if p == nil || k.Call.Effect != wire.Spends || k.Paid {
		return p != nil
	}
	left, ok := subtract(p.Left, k.Spend)
	if !ok {
		return false
	}
	if p.Left = left; left == "0" {
		c.pending.DropPermission(*p)
		c.logPermission(journal.Lapsed, *p)
	} else {
		c.pending.PutPermission(*p)
		c.notePermissions(*p)
	}
	return true
}

func (c *conversation) grant(scope wire.Scope, p journal.Permission) {
	p.ID, p.Owner, p.Granted = newID("perm"), c.owner, time.Now()
	if scope == wire.ThisChat {
		p.Conversation = c.id
	}
	for _, earlier := range c.permissions() {
		if earlier.Subject != p.Subject || earlier.Conversation != p.Conversation {
			continue
		}
		// This proposal's calls that rest on the earlier grant go on, paid from the earlier total.
		p.ID = earlier.ID
		for _, k := range c.Step.all() {
			k.Paid = k.Paid || k.Permission == p.ID
		}
	}
	c.pending.PutPermission(p)
	c.logPermission(journal.Granted, p)
}

func (c *conversation) revoke(r wire.Request) error {
	all := c.permissions()
	i := slices.IndexFunc(all, func(p journal.Permission) bool { return p.ID == r.Permission })
	if i < 0 {
		return words.New("gate.not_found")
	}
	c.pending.Durable = true
	c.pending.DropPermission(all[i])
	c.logPermission(journal.Revoked, all[i])
	return nil
}

func (c *conversation) logPermission(kind journal.Kind, p journal.Permission) {
	c.pending.Log(permissionRecord(kind, p))
	c.notePermissions(p)
}

func permissionRecord(kind journal.Kind, p journal.Permission) journal.Record {
	return journal.Record{Kind: kind, User: p.Owner, Tool: p.Tool, Sentence: p.Covers.Text, Permission: p.ID, Scope: scopeOf(p)}
}

func (c *conversation) notePermissions(p journal.Permission) {
	if c.pending.permissions != wire.Always {
		c.pending.permissions = scopeOf(p)
	}
}

func (c *conversation) listPermissions() ([]wire.Permission, error) {
	all, err := c.journal.Permissions(c.owner, c.id)
	var list []wire.Permission
	for _, p := range all {
		list = append(list, wire.Permission{ID: p.ID, Covers: withAmountLeft(p), Scope: scopeOf(p)})
	}
	return list, err
}

// withAmountLeft puts what is left of a total in place of the total, before any currency.
func withAmountLeft(p journal.Permission) words.Phrase {
	amount, ok := p.Covers.Args["amount"]
	if !ok || p.Left == "" {
		return p.Covers
	}
	covers := words.Phrase{Key: p.Covers.Key, Args: maps.Clone(p.Covers.Args)}
	covers.Args["amount"] = p.Left
	if _, currency, ok := strings.Cut(amount, " "); ok {
		covers.Args["amount"] += " " + currency
	}
	covers.Text = words.English().Say(covers)
	return covers
}

func (c *conversation) publishPermissions(by string) {
	if list, err := c.listPermissions(); err != nil {
		_ = c.report(err)
	} else {
		c.publish(wire.Event{Type: wire.PermissionsChanged, By: by, Permissions: list})
	}
}

// permissionsChanged follows a stored change of permissions up in each open conversation that
// it affects: its tabs get the list, and a waiting call that has lost its permission asks.
func (g *Gate) permissionsChanged(origin *conversation, owner, by string, scope wire.Scope) {
	follow := func(c *conversation) {
		_ = c.update("", func() error {
			if c.owner == owner {
				if c != origin {
					c.publishPermissions(by)
				}
				c.recheck()
			}
			return nil
		})
	}
	if scope != wire.Always {
		follow(origin)
		return
	}
	for _, c := range g.holdAll() {
		follow(c)
		g.release(c)
	}
}

// lapsePermissions ends those whose tool is gone, or is no longer the tool that was allowed.
func (g *Gate) lapsePermissions() error {
	all, err := g.config.Journal.AllPermissions()
	if err != nil {
		return err
	}
	for _, p := range all {
		if p.Tool == "" || p.Fingerprint == g.tool(p.Tool, false).fingerprint || p.Fingerprint == g.tool(p.Tool, true).fingerprint {
			continue
		}
		change := journal.Change{Conversation: p.Conversation}
		if t := g.tool(p.Tool, false); p.Fingerprint == t.earlier {
			p.Fingerprint = t.fingerprint
			change.PutPermission(p)
		} else {
			change.DropPermission(p)
			change.Log(permissionRecord(journal.Lapsed, p))
		}
		if err := g.commit(&change); err != nil {
			return err
		}
	}
	return nil
}
