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

// list refuses a list that is too long before it is in memory: "{}," would grow twentyfold.
type list[T any] []T

// maxItems is more than any list in a request may have.
const maxItems = 1024

func (l *list[T]) UnmarshalJSON(data []byte) error {
	*l = nil
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open == nil {
		return err
	} else if open != json.Delim('[') {
		return errors.New("it is not a list")
	}
	for decoder.More() {
		if len(*l) == maxItems {
			return errors.New("a list is too long")
		}
		var item T
		if err := decoder.Decode(&item); err != nil {
			return err
		}
		*l = append(*l, item)
	}
	return nil
}

// Decode reads a request. With an error it returns no more than the request's ID.
func Decode(frame []byte) (wire.Request, error) {
	var bounded struct {
		wire.Request
		Verdicts      list[wire.Verdict]  `json:"verdicts"`
		Tools         list[wire.PageTool] `json:"tools"`
		Conversations list[string]        `json:"conversations"`
	}
	err := json.Unmarshal(frame, &bounded)
	switch {
	case len(bounded.ID) > maxIDBytes || len(bounded.Turn) > maxIDBytes:
		return wire.Request{}, errors.New("the request's id is too long")
	case len(bounded.Verdicts) > wire.MaxCalls:
		err = errors.New("there are more verdicts than a proposal can have calls")
	case err == nil && !utf8.Valid(frame):
		err = errors.New("the request is not UTF-8")
	}
	if err != nil {
		return wire.Request{ID: bounded.ID}, err
	}
	request := bounded.Request
	request.Verdicts, request.Tools, request.Conversations = bounded.Verdicts, bounded.Tools, bounded.Conversations
	return request, nil
}

// maxIDBytes bounds the ID of a request, which is stored and repeated in events.
const maxIDBytes = 128
