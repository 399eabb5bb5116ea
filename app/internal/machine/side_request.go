package machine

import (
	"slices"

	"github.com/yourcall/yourcall/app/wire"
)

func (e SideRequest) apply(s *step) {
	switch e.Request.Type {
	case wire.Revoke:
		s.revoke(e.Request.Permission)
	case wire.WantEarlier:
		if s.requireOnline() {
			s.request(e.Request)
		}
	case wire.Undo, wire.Delete:
		repeated := slices.ContainsFunc(s.sideRequests, func(sent SideRequest) bool {
			return sent.Request.Type == e.Request.Type && sent.Request.Call == e.Request.Call
		})
		if !repeated && s.requireOnline() {
			e.Request.ID = s.expectAnswer(s.request(e.Request))
			s.sideRequests = append(slices.Clip(s.sideRequests), e)
		}
	}
}

// finishSideRequest forgets the side request with an ID, and returns it.
func (s *step) finishSideRequest(id string) (SideRequest, bool) {
	i := slices.IndexFunc(s.sideRequests, func(e SideRequest) bool { return e.Request.ID == id })
	if i < 0 {
		return SideRequest{}, false
	}
	request := s.sideRequests[i]
	s.sideRequests = slices.Delete(slices.Clone(s.sideRequests), i, i+1)
	return request, true
}
