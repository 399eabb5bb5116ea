package main

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Parts of WebAssembly's binary format.
const (
	headerSize       = 8
	dataSection      = 11
	dataCountSection = 12
	i32Const, end    = 0x41, 0x0b
)

var errLayout = errors.New("the wasm's data is not laid out as wasm/build/data.go expects of Go's linker")

// joinData rewrites a module's data as one segment. Go's linker leaves out runs of zeros, which makes
// tens of thousands of segments. Their addresses compress far worse than the zeros do, and a browser
// must read each one.
func joinData(wasm []byte) ([]byte, error) {
	joined := slices.Clone(wasm[:headerSize])
	for r := (&reader{rest: wasm[headerSize:]}); len(r.rest) > 0; {
		id := r.bytes(1)
		content := r.bytes(r.number())
		if r.failed || id[0] == dataCountSection {
			return nil, errLayout
		}
		if id[0] == dataSection {
			memory, err := memoryOf(content)
			if err != nil {
				return nil, err
			}
			const oneSegment, inFirstMemory, address = 1, 0, 0
			content = appendSized([]byte{oneSegment, inFirstMemory, i32Const, address, end}, memory)
		}
		joined = appendSized(append(joined, id...), content)
	}
	return joined, nil
}

// memoryOf returns what a data section puts in memory, from address 0.
func memoryOf(section []byte) (memory []byte, err error) {
	r := &reader{rest: section}
	for range r.number() {
		// An address is signed, but one that is not negative reads the same as an unsigned number.
		start, address, stop := r.bytes(2), r.number(), r.bytes(1)
		content := r.bytes(r.number())
		if r.failed || start[0] != 0 || start[1] != i32Const || stop[0] != end {
			return nil, errLayout
		}
		memory = append(memory, make([]byte, max(address+len(content)-len(memory), 0))...)
		copy(memory[address:], content)
	}
	return memory, nil
}

func appendSized(to, content []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(content))), content...)
}

// reader takes values from the start of rest. When one is missing, it sets failed.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) number() int {
	value, size := binary.Uvarint(r.rest)
	r.rest, r.failed = r.rest[max(size, 0):], r.failed || size <= 0
	return int(value)
}

func (r *reader) bytes(count int) (taken []byte) {
	if r.failed = r.failed || count > len(r.rest); !r.failed {
		taken, r.rest = r.rest[:count], r.rest[count:]
	}
	return taken
}
