package socket

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"

	"github.com/yourcall/yourcall/app/wire"
)

// MaxFrameBytes fits the largest Edit, with every byte of its arguments escaped once more.
const MaxFrameBytes = 2*wire.MaxProposalBytes + 2<<20

// verdicts refuses a list that is too long before it is in memory: "{}," would grow twentyfold.
type verdicts []wire.Verdict

func (v *verdicts) UnmarshalJSON(data []byte) error {
	*v = nil
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open == nil {
		return err
	} else if open != json.Delim('[') {
		return errors.New("the verdicts are not a list")
	}
	for decoder.More() {
		if len(*v) == wire.MaxCalls {
			return errors.New("there are more verdicts than a proposal can have calls")
		}
		var verdict wire.Verdict
		if err := decoder.Decode(&verdict); err != nil {
			return err
		}
		*v = append(*v, verdict)
	}
	return nil
}

// Decode reads a request. With an error it returns no more than the request's ID.
func Decode(frame []byte) (wire.Request, error) {
	var bounded struct {
		wire.Request
		Verdicts verdicts `json:"verdicts"`
	}
	err := json.Unmarshal(frame, &bounded)
	switch {
	case len(bounded.ID) > maxIDBytes || len(bounded.Turn) > maxIDBytes:
		return wire.Request{}, errors.New("the request's id is too long")
	case err == nil && !utf8.Valid(frame):
		err = errors.New("the request is not UTF-8")
	}
	if err != nil {
		return wire.Request{ID: bounded.ID}, err
	}
	bounded.Request.Verdicts = bounded.Verdicts
	return bounded.Request, nil
}

// maxIDBytes bounds the ID of a request, which is stored and repeated in events.
const maxIDBytes = 128
