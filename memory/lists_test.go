package memory_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/memory"
)

type shelf struct {
	Version int `cbor:"version"`
	Titles  []string
	Loans   map[int]string
}

func (s *shelf) lists() []memory.List {
	return []memory.List{memory.SliceAt("titles", &s.Titles), memory.MapAt("loans", &s.Loans)}
}

func decodeShelf(data []byte) (shelf, error) {
	return memory.DecodeWithLists(data, 1, (*shelf).lists, nil)
}

func TestListsComeBackWholeOrNotAtAll(t *testing.T) {
	want := shelf{1, []string{"a", "b", "c"}, map[int]string{9: "x", 2: "y", 5: "z"}}
	encode := func() []byte {
		var encoded bytes.Buffer
		testbed.Check(t, memory.EncodeWithLists(&encoded, want, (*shelf).lists, nil))
		return encoded.Bytes()
	}
	data := encode()
	if got, err := decodeShelf(data); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for cut := range data {
		if _, err := decodeShelf(data[:cut]); err == nil {
			t.Errorf("%d bytes of %d passed for the whole", cut, len(data))
		}
		if !bytes.Equal(encode(), data) {
			t.Fatal("the same value has other bytes")
		}
	}
	if _, err := decodeShelf(append(data, 0)); err == nil {
		t.Error("a byte too many passed")
	}
	if _, err := memory.DecodeWithLists(data, 2, (*shelf).lists, nil); err == nil || !strings.Contains(err.Error(), "version is 1") {
		t.Errorf("another version gave %v", err)
	}
	const three, endless = "length\x03", "length\x1b\xff\xff\xff\xff\xff\xff\xff\xff"
	for good, bad := range map[string]string{"titles": "tithes", three: endless} {
		_, err := decodeShelf(bytes.Replace(data, []byte(good), []byte(bad), 1))
		if err == nil || !strings.Contains(err.Error(), "titles") {
			t.Errorf("with %q, got %v", bad, err)
		}
	}
}
