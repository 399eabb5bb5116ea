// Package digest makes the SHA-256 digests, in hexadecimal, that the server stores or sends.
//
// Journals hold these values, and backends know conversations by them, so no function here may
// ever give another result. New code should use Parts.
package digest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"io"
	"strings"
)

// Parts hashes each part with its length, so that moving text from one part to the next changes
// the digest.
func Parts(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		_, _ = io.WriteString(hash, part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// JSON hashes a value that was decoded from JSON. The spacing, escapes and order of keys in the
// original text make no difference.
func JSON(value any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value) // what was decoded from JSON can be encoded again
	return hex.EncodeToString(hash.Sum(nil))
}

// Joined hashes texts with a zero byte between them. It suits names and ids. A text that holds a
// zero byte looks like two, so it must not be used to bind an answer to what was shown.
func Joined(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:])
}
