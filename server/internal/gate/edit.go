package gate

import (
	"github.com/yourcall/yourcall/app/wire"
	"github.com/yourcall/yourcall/app/words"
)

// examineEdit has the tool look at edited arguments. The proposal may change meanwhile, so Examined
// checks the request again.
func (u *update) examineEdit(r wire.Request) error {
	k, err := u.editable(r)
	if err != nil {
		return err
	}
	tools := Toolbox{u.rules, u.asker}
	if err := tools.checkPage(k); err != nil {
		return err
	}
	if !k.InPage { // a call that was shown as one to a missing tool must not turn into a page's
		tools.page = nil
	}
	u.do(Examine{r, tools.Tool(k.Name, false)})
	return nil
}

func (c Examined) apply(u *update) error {
	if problem := c.Prepared.prepared.Call.Problem; problem != nil {
		return *problem
	}
	u.takeRequest(c.Request.ID)
	k, err := u.editable(c.Request)
	if err != nil {
		return err
	}
	u.adopt(k, c.Prepared)
	k.Edited = k.Key != k.FirstKey
	u.putCall(k)
	u.logCall(Edited, k, "")
	u.out.Writes.Durable = true
	u.wait(wire.Edited)
	return nil
}

func (u *update) editable(r wire.Request) (*Call, error) {
	s, err := u.exactlyShown(r)
	if err != nil {
		return nil, err
	}
	k := s.find(r.Call)
	if k == nil || !k.asks() || k.Call.Fixed {
		return nil, words.New("gate.fixed")
	}
	bytes := len(r.Arguments) - k.Bytes
	for _, other := range s.calls {
		bytes += other.Bytes
	}
	if bytes > wire.MaxProposalBytes {
		return nil, overLimit("tools.too_large", wire.MaxProposalBytes)
	}
	return k, nil
}
