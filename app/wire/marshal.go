package wire

import (
	"bytes"
	"encoding/json"
)

// Marshal encodes a message, or any other plain data, as compact JSON. Unlike json.Marshal it leaves
// <, > and & as they are, since a person may read the text and the escapes would swell a frame.
// It returns nil for a value that JSON cannot hold.
func Marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return nil
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
