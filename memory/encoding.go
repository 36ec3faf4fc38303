package memory

import (
	"io"
	"math"

	"github.com/fxamacker/cbor/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	// Sorted map keys make equal states equal bytes. By Go's idea of empty, a pointer to false is kept.
	encoder = must(cbor.EncOptions{Sort: cbor.SortCoreDeterministic, NilContainers: cbor.NilContainerAsEmpty,
		Time: cbor.TimeRFC3339Nano, OmitEmpty: cbor.OmitEmptyGoValue}.EncMode())
	decoder = must(cbor.DecOptions{MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32}.DecMode())
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Encode writes a value as CBOR, the same bytes for the same value.
func Encode[T any](w io.Writer, value T) error { return encoder.NewEncoder(w).Encode(value) }

// Decode reads the value at the start of data, and returns what follows it.
func Decode[T any](data []byte, into *T) (rest []byte, err error) {
	return decoder.UnmarshalFirst(data, into)
}

// NewAnswerEncoder returns an encoder that writes each answer on a line of its own.
func NewAnswerEncoder(w io.Writer) *jsontext.Encoder {
	// Answers come from structs and maps, which cannot repeat a name, so the costly check is off.
	return jsontext.NewEncoder(w, jsontext.AllowDuplicateNames(true), json.Deterministic(true))
}

// WriteAnswer writes one answer of package api.
func WriteAnswer[A any](out *jsontext.Encoder, answer *A) error {
	return json.MarshalEncode(out, answer)
}
