package row_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/row"
)

// outcome spells all that a reading gives.
func outcome(t *testing.T, batch *row.Batch, err error) string {
	if err != nil {
		return fmt.Sprintf("%#v", err)
	}
	ids := make([]string, batch.Len())
	for i := range ids {
		ids[i] = batch.ID(i)
	}
	return fmt.Sprint(spell(t, batch), ids, batch.Skipped, batch.Omitted, batch.Schema.Known)
}

func TestALargeBodyReadsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const rows = 2000
	long := strings.Repeat("x", 140)
	objects := []string{`{"a":1.5,"b":"` + long + `"}`, `{"b":"` + long + `}, {}{","id":7}`, `{"b":"` + long + `","a":[{},{}]}`}
	oddObjects := []string{`{}`, `{"late":1}`, `{"Day":"2024-01-02"}`, `{"a":1,"A":2}`, `{"a":`, `{},`, `[{}`, `{}]`}
	for name, c := range map[string]struct {
		opening, between, closing string
		usual, odd                []string
	}{
		"NDJSON":   {"", "\n", "\n", objects, oddObjects},
		"an array": {"[", " ,\n", "]", objects, oddObjects},
		"CSV": {"a,b,id,late\n", "\r\n", "", []string{"1.5," + long + ",,", "2,\"" + long + "\n3,y,,\n\",7,"},
			[]string{",,,", "1,x,,1", "1,2024-01-02,,", "1,2", "1,\"x,,", "a,b,id,late"}},
	} {
		first, _ := row.NewSchema(mixed, row.Known{}).ReadLessons(body(`{"a":1,"b":"x"}`))
		random := exact.Stream(1)
		for _, odd := range c.odd {
			lines := make([]string, rows)
			for i := range lines {
				lines[i] = c.usual[random.IntN(len(c.usual))]
			}
			lines[1+random.IntN(rows-1)] = odd
			b := body(c.opening + strings.Join(lines, c.between) + c.closing)
			for _, read := range []func(row.Body) (*row.Batch, error){first.Schema.ReadLessons, first.Schema.ReadCues} {
				var want string
				for cores := 1; cores <= 4; cores++ {
					runtime.GOMAXPROCS(cores)
					batch, err := read(b)
					if got := outcome(t, batch, err); cores == 1 {
						want = got
					} else if got != want {
						t.Errorf("%s with %s on %d cores:\n got %.200s\nwant %.200s", name, odd, cores, got, want)
					}
				}
			}
		}
	}
}

func TestTheLimitOnNamesHoldsForAllCoresTogether(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const names = 4*row.MaxFields + 100
	var text strings.Builder
	for i := range names {
		fmt.Fprintf(&text, "{\"a\":1,\"name%d\":1}\n", i)
	}
	var want string
	for cores := 1; cores <= 4; cores++ {
		runtime.GOMAXPROCS(cores)
		first, _ := row.NewSchema(mixed, row.Known{}).ReadLessons(body(`{"a":1}`))
		_, err := first.Schema.ReadCues(body(text.String()))
		if cores == 1 {
			want = fmt.Sprintf("%#v", err)
		}
		if got := fmt.Sprintf("%#v", err); got != want || !strings.Contains(got, "field names") {
			t.Errorf("on %d cores: got %s, want %s", cores, got, want)
		}
	}
}
