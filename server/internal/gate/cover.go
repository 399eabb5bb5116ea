package gate

import (
	"math/big"
	"slices"

	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// cover decides whether a call that has just arrived needs an answer.
func (u *update) cover(k *Call, t Tool) {
	if k.Call.Problem != nil {
		return
	}
	if !t.Asks() {
		k.Call.NoAnswer = true
		return
	}
	if k.Call.Covers == nil || u.head.Turn.bars(k) || u.repeatsSpend(k) {
		return
	}
	for _, p := range u.permissions {
		if p.Subject == k.Subject && p.Fingerprint == k.Fingerprint && u.affords(p, k) {
			k.Call.NoAnswer, k.Permission = true, p.ID
			return
		}
	}
}

// mustAsk reports whether a call is known to need an answer. One that is still arriving may turn
// out to be covered, if its tool has any permission.
func (u *update) mustAsk(k *Call) bool {
	if k.Name == "" || !k.asks() || u.maySendBack() && u.fault(k) != nil {
		return false
	}
	return k.Ended || u.head.Turn.BarsAll || u.rules.NoPermissions ||
		!slices.ContainsFunc(u.permissions, func(p Permission) bool { return p.Tool == k.Name })
}

// spendKey is equal for calls that spend the same amount on the same target, and empty for a call
// that spends nothing.
func (k *Call) spendKey() string {
	if amount, ok := new(big.Rat).SetString(k.Spend); ok {
		return k.Subject + " " + amount.RatString()
	}
	return ""
}

// repeatsSpend reports whether a call spends what one in this chat has spent, or is about to.
func (u *update) repeatsSpend(k *Call) bool {
	key := k.spendKey()
	return key != "" && (u.history.spends[key] ||
		slices.ContainsFunc(u.head.Step.calls, func(other *Call) bool { return other != k && other.spendKey() == key }))
}

// affords reports whether a permission's total covers a call, after the proposal's other calls.
func (u *update) affords(p Permission, k *Call) bool {
	if k.Call.Effect != wire.Spends {
		return true
	}
	left, ok := subtract(p.Left, k.Spend)
	for _, other := range u.head.Step.calls {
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
func (u *update) dropLapsed() (changed bool) {
	for _, k := range u.head.Step.calls {
		_, covered := u.permissions.byID(k.Permission)
		switch t := u.rules.Tool(k.Name, k.remote()); {
		case !k.open() || !k.Ended || k.Call.Problem != nil:
			continue
		case k.Fingerprint != t.fingerprint && k.Fingerprint == t.earlierFingerprint:
			k.Fingerprint = t.fingerprint
		case k.Fingerprint != t.fingerprint && !k.InPage && (k.remote() || !u.rules.awaits(k.Name)):
			k.refuse(words.New("gate.tool_changed"))
		case k.Permission != "" && !covered:
			k.Call.NoAnswer, k.Permission = false, ""
		default:
			continue
		}
		u.putCall(k)
		changed = true
	}
	return changed
}

// recheck makes a waiting proposal ask about calls whose permission or tool is no longer what it was.
func (u *update) recheck() {
	if u.head.Phase == wire.AwaitingConfirm && u.dropLapsed() {
		u.proposalChanged()
	}
}

// usePermission reports whether a call's permission still holds, and takes a spend off its total.
func (u *update) usePermission(k *Call) bool {
	p, ok := u.permissions.byID(k.Permission)
	if !ok {
		return false
	}
	u.relyOn(p)
	if k.Call.Effect != wire.Spends || k.Paid {
		return true
	}
	switch p.Left, ok = subtract(p.Left, k.Spend); {
	case ok && p.Left == "0":
		u.dropPermission(p, Lapsed)
	case ok:
		u.putPermission(p)
	}
	return ok
}
