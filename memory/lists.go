package memory

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/basindb/basin/internal/pace"
)

// List is a long slice or map in a snapshot. It is stored after the rest, an element at a time, so that the work can
// be paced.
type List struct {
	// detach empties it, and returns what writes the elements that it had.
	detach func() writer
	decode func(data []byte, p pace.Pace) (rest []byte, err error)
}

type writer func(*cbor.Encoder, pace.Pace) error

// heading comes before the elements of a List.
type heading struct {
	List   string `cbor:"list"`
	Length uint64 `cbor:"length"`
}

// EncodeWithLists writes a value and then its lists. It empties those in its copy of the value, so no pointer may lead
// to them.
func EncodeWithLists[T any](w io.Writer, value T, listsOf func(*T) []List, p pace.Pace) error {
	lists := listsOf(&value)
	writers := make([]writer, len(lists))
	for i, l := range lists {
		writers[i] = l.detach()
	}
	out := encoder.NewEncoder(w)
	err := out.Encode(&value)
	for i := 0; i < len(writers) && err == nil; i++ {
		err = writers[i](out, p)
	}
	return err
}

// DecodeWithLists reads all that EncodeWithLists wrote of a value, whose "version" must be the given one.
func DecodeWithLists[T any](data []byte, version int, listsOf func(*T) []List, p pace.Pace) (value T, err error) {
	var stored struct {
		Version int `cbor:"version"`
	}
	if _, err := Decode(data, &stored); err != nil {
		return value, err
	}
	if stored.Version != version {
		return value, fmt.Errorf("its version is %d, and this program reads %d", stored.Version, version)
	}
	data, err = Decode(data, &value)
	for lists := listsOf(&value); len(lists) > 0 && err == nil; lists = lists[1:] {
		data, err = lists[0].decode(data, p)
	}
	if err == nil && len(data) > 0 {
		err = fmt.Errorf("%d bytes follow its last list", len(data))
	}
	return value, err
}

// SliceAt returns the List of the slice at a place, with the name under which it is stored.
func SliceAt[T any](name string, place *[]T) List {
	return List{
		detach: func() writer {
			elements := *place
			*place = nil
			return writerOf(name, elements)
		},
		decode: func(data []byte, p pace.Pace) (rest []byte, err error) {
			*place, rest, err = decodeList[T](name, data, p)
			return rest, err
		},
	}
}

// MapAt is SliceAt for a map, which is stored as its pairs in order of key.
func MapAt[M ~map[K]V, K cmp.Ordered, V any](name string, place *M) List {
	type pair struct {
		_     struct{} `cbor:",toarray"`
		Key   K
		Value V
	}
	return List{
		detach: func() writer {
			pairs := make([]pair, 0, len(*place))
			for _, key := range slices.Sorted(maps.Keys(*place)) {
				pairs = append(pairs, pair{Key: key, Value: (*place)[key]})
			}
			*place = nil
			return writerOf(name, pairs)
		},
		decode: func(data []byte, p pace.Pace) ([]byte, error) {
			pairs, rest, err := decodeList[pair](name, data, p)
			*place = make(M, len(pairs))
			for _, next := range pairs {
				(*place)[next.Key] = next.Value
			}
			return rest, err
		},
	}
}

func writerOf[T any](name string, elements []T) writer {
	return func(out *cbor.Encoder, p pace.Pace) error {
		err := out.Encode(heading{name, uint64(len(elements))})
		for i := 0; i < len(elements) && err == nil; i++ {
			p.Step()
			err = out.Encode(&elements[i])
		}
		return err
	}
}

func decodeList[T any](name string, data []byte, p pace.Pace) (elements []T, rest []byte, err error) {
	var h heading
	if rest, err = Decode(data, &h); err != nil || h.List != name || h.Length > uint64(len(rest)) {
		return nil, nil, fmt.Errorf("its list of %s is missing or cut short", name)
	}
	elements = make([]T, h.Length)
	for i := range elements {
		p.Step()
		if rest, err = Decode(rest, &elements[i]); err != nil {
			return nil, nil, fmt.Errorf("element %d of its %s: %w", i, name, err)
		}
	}
	return elements, rest, nil
}
