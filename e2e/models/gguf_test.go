package models

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// This writes version 3 of https://github.com/ggml-org/ggml/blob/master/docs/gguf.md.

const alignment = 32

// tensor has rows of float32.
type tensor struct {
	name string
	rows [][]float32
}

type ggufWriter struct{ bytes.Buffer }

func (w *ggufWriter) put(values ...any) {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			w.put(uint64(len(value)), []byte(value))
		case []string:
			for _, text := range value {
				w.put(text)
			}
		default:
			if err := binary.Write(w, binary.LittleEndian, value); err != nil {
				panic(err)
			}
		}
	}
}

// putTyped writes a value of the metadata after the number of its type.
func (w *ggufWriter) putTyped(value any) {
	const isUint32, isInt32, isFloat32, isBool, isString, isArray uint32 = 4, 5, 6, 7, 8, 9
	switch value := value.(type) {
	case int:
		w.put(isUint32, uint32(value))
	case float32:
		w.put(isFloat32, value)
	case bool:
		w.put(isBool, value)
	case string:
		w.put(isString, value)
	case []int32:
		w.put(isArray, isInt32, uint64(len(value)), value)
	case []float32:
		w.put(isArray, isFloat32, uint64(len(value)), value)
	case []string:
		w.put(isArray, isString, uint64(len(value)), value)
	default:
		panic(fmt.Sprintf("no type for %T", value))
	}
}

func (w *ggufWriter) align() { w.put(make([]byte, -w.Len()&(alignment-1))) }

func gguf(metadata map[string]any, tensors []tensor) []byte {
	var file, data ggufWriter
	file.put([]byte("GGUF"), uint32(3), uint64(len(tensors)), uint64(len(metadata)))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		file.put(key)
		file.putTyped(metadata[key])
	}
	for _, t := range tensors {
		shape := []uint64{uint64(len(t.rows[0]))}
		if len(t.rows) > 1 {
			shape = append(shape, uint64(len(t.rows)))
		}
		const isF32 uint32 = 0
		file.put(t.name, uint32(len(shape)), shape, isF32, uint64(data.Len()))
		data.put(slices.Concat(t.rows...))
		data.align()
	}
	file.align()
	file.put(data.Bytes())
	return file.Bytes()
}
