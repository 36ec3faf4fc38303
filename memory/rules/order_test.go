package rules

import (
	"fmt"
	"testing"
)

func TestASortedFileIsAnsweredBeforeAnySleep(t *testing.T) {
	random := seeded(1)
	tickets := generate("text,channel", 700, func(i int) []string {
		team := i % 4
		return []string{
			fmt.Sprintf("hello the topic%d_%d is word%d", team, random.IntN(8), random.IntN(10)),
			fmt.Sprint("channel", random.IntN(3)), fmt.Sprint("team", team),
		}
	})
	lessons, cues := tickets.split(400)
	d := newDriver(t, nil)
	d.Learn(lessons.sorted().body())
	wantAtLeast(t, "accuracy", cues.score(d), 0.95)
}

func TestACorrectionHoldsAfterSortedRows(t *testing.T) {
	for _, value := range []string{`"v%d"`, `"CARD shop%d"`, `%d`} {
		for _, corrected := range []string{"second", "new"} {
			d, first, second := newDriver(t, nil), fmt.Sprintf(value, 1), fmt.Sprintf(value, 2)
			repeat(d, `{"x": `+first+`, "label": "first"}`, 100)
			repeat(d, `{"x": `+second+`, "label": "second"}`, 100)
			repeat(d, `{"x": `+first+`, "label": "`+corrected+`"}`, 2)
			if a := ask(d, `{"x": `+first+`}`); a.Label.Text != corrected {
				t.Errorf("%s corrected to %s: %+v", first, corrected, a.Candidates)
			}
		}
	}
}
