package rules

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory"
)

func ask(d *driver, cue string) api.RulesAnswer { return d.Recall(memtest.JSON(cue))[0] }

func repeat(d *driver, rows string, times int) {
	d.Learn(memtest.JSON(strings.Repeat(rows+"\n", times)))
}

func TestPlanRefusesAnUnfitTarget(t *testing.T) {
	for _, s := range []api.Settings{{}, {Target: " "}, {Target: "Y", Fields: declared{"y": "number"}}, {Target: "y", Fields: declared{"Y": "ignore"}}} {
		_, err := Kind.Plan(s)
		if problem, ok := errors.AsType[*api.Problem](err); !ok || problem.Code != api.CodeBadSettings {
			t.Errorf("%+v: got %v", s, err)
		}
	}
}

func TestACueWithNoKnownFieldAnswersNull(t *testing.T) {
	d := newDriver(t, nil)
	for _, cue := range []string{`{"id": "a\"b", "x": 1}`, `{"id": "a\"b", "other": 1, "label": "yes"}`} {
		if a := ask(d, cue); a.Label != nil || a.Candidates == nil || len(a.Candidates) > 0 || a.ID != `a"b` {
			t.Errorf("%s: %+v", cue, a)
		}
		repeat(d, `{"x": 1, "label": "yes"}`, 1)
	}
}

func TestProbabilityGrowsWithEvidenceButStaysBelowOne(t *testing.T) {
	d, last := newDriver(t, nil), 0.0
	for _, rows := range []int{1, 4, 25, 10_000} {
		repeat(d, `{"x": 107, "label": "yes"}`, rows)
		p := ask(d, `{"x": 107}`).Candidates[0].Probability
		if p <= last || p >= 1 || rows == 1 && p > 0.6 {
			t.Errorf("probability %v after %d more rows, and %v before", p, rows, last)
		}
		last = p
	}
}

func TestLabelsMatchFoldedAndAreNeverParsed(t *testing.T) {
	for kind, want := range map[api.FieldType][]string{"category": {"007", "7", `Café "x"`}, "code": {"007", "7", `CAFÉ "X"`, `Café "x"`}} {
		d := newDriver(t, declared{"label": kind})
		d.Query.Top = 10
		repeat(d, `{"x": 1, "label": "007"} {"x": 2, "label": 7} {"x": 3, "label": "Café \"x\""} {"x": 3, "label": "CAFÉ \"X\""}`, 1)
		var got []string
		for _, c := range ask(d, `{"x": 1}`).Candidates {
			got = append(got, c.Label.Text)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: %q", kind, got)
		}
	}
}

func TestTheTargetOfACueIsNotUsed(t *testing.T) {
	d := newDriver(t, nil)
	d.Learn(blobs(1, 300, 2).body())
	if plain, told := ask(d, `{"x": 5, "y": 5}`), ask(d, `{"x": 5, "y": 5, "label": "1/1"}`); !reflect.DeepEqual(plain, told) {
		t.Errorf("%+v, but with a label %+v", plain, told)
	}
}

func TestEachFormOfValueIsLearnedAndExplained(t *testing.T) {
	for _, c := range []struct {
		fields        declared
		yes, no, rule string
	}{
		{nil, `"more"`, `2`, "V = more"},
		{nil, `2.5`, `1`, "V >= 2.5"},
		{nil, `"ALDI %d"`, `"Shell %d"`, "V has aldi"},
		{nil, `["Red", "n%d"]`, `["blue"]`, "V has Red"},
		{nil, `null`, `"set"`, "V is missing"},
		{declared{"v": "text"}, `"Straße"`, `"Weg"`, "V has strasse"},
		{declared{"v": "code"}, `"Ab"`, `"ab"`, "V = Ab"},
		{declared{"v": "category"}, `7`, `8`, "V = 7"},
		{declared{"v": "bits"}, `[3, 9]`, `[9]`, "V has 3"},
		{declared{"v": "number"}, `[1, -4]`, `[1, 0.5]`, "V[1] < 0.5"},
	} {
		d := newDriver(t, c.fields)
		d.Query.Explain = true
		cell := func(format string, i int) string { return strings.ReplaceAll(format, "%d", strconv.Itoa(i)) }
		for i := range 60 {
			label, format := "no", c.no
			if i*i%7 < 2 {
				label, format = "yes", c.yes
			}
			repeat(d, fmt.Sprintf(`{"V": %s, "same": "x", "label": %q}`, cell(format, i), label), 1)
		}
		a := ask(d, fmt.Sprintf(`{"v": %s, "same": "x"}`, cell(c.yes, 99)))
		if a.Label.Text != "yes" || len(a.Because) == 0 || a.Because[0].Rule != c.rule || a.Because[0].Precision != 1 || a.Because[0].Support < 20 {
			t.Errorf("want %q, got %v because %+v", c.rule, a.Label, a.Because)
		}
	}
}

func TestSupportAndPrecisionAreThoseOfTheRows(t *testing.T) {
	d, set := newDriver(t, nil), planted(1, 1500, 12, 3, threeRules)
	d.Learn(set.body())
	all := d.Memory.(*Memory).Rules(d.Schema, memory.Page{Limit: 2000})
	if page := d.Memory.(*Memory).Rules(d.Schema, memory.Page{Offset: 2, Limit: 3}); page.Total != len(all.Rules) || !slices.Equal(page.Rules, all.Rules[2:5]) {
		t.Errorf("the page is %+v", page)
	}
	for _, r := range all.Rules {
		var support, hits float64
		for _, record := range set.Records {
			if every(strings.Split(r.Rule, " and "), func(term string) bool {
				name, value, _ := strings.Cut(term, " = ")
				return record[slices.Index(set.Header, name)] == value
			}) {
				if support++; labelOf(record) == r.Label.Text {
					hits++
				}
			}
		}
		if float64(r.Support) != support || math.Abs(r.Precision-hits/support) > 1e-6 {
			t.Errorf("%+v, but %v of %v rows bear it out", r, hits, support)
		}
	}
}

func TestSeveralLabels(t *testing.T) {
	d := newDriver(t, declared{"label": "tags"})
	repeat(d, `{"x": "a", "label": []}`, 1)
	if a := ask(d, `{"x": "a"}`); a.Label == nil || a.Label.List == nil || len(a.Label.List) > 0 {
		t.Errorf("before any tag: %+v", a)
	}
	repeat(d, `{"x": "a", "label": []} {"x": "b", "label": ["Red", "big", "red"]} {"x": "c", "label": ["big"]}`, 40)
	for x, want := range map[string]string{"a": "[]", "b": "[Red big]", "c": "[big]"} {
		got := ask(d, `{"x": "`+x+`"}`).Label.List
		slices.SortFunc(got, func(a, b api.Symbol) int { return strings.Compare(a.Text, b.Text) })
		if fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", x, got, want)
		}
	}
}

func TestTheDescriptionShowsAccuracyBesideTheBaseline(t *testing.T) {
	d, set := newDriver(t, nil), planted(1, 900, 12, 3, threeRules)
	if a := d.Memory.Describe().Accuracy; a != nil {
		t.Errorf("empty: %+v", a)
	}
	want, commonest := set.accuracy(d.Follow(set.body())), 0.0
	for _, record := range set.Records {
		if labelOf(record) == "false" {
			commonest += 1.0 / 900
		}
	}
	if a := d.Memory.Describe().Accuracy; a.Rows != 900 || math.Abs(a.Running-want) > 1e-9 || math.Abs(a.Baseline-commonest) > 0.01 {
		t.Errorf("got %+v, want %v beside %v", a, want, commonest)
	}
}

func TestReasonsLeadWithTheMostPreciseAndDoNotRepeat(t *testing.T) {
	d, random := newDriver(t, nil), seeded(1)
	d.Query.Explain = true
	d.Learn(generate("payee,amount", 4000, func(int) []string {
		shop, amount := []string{"north fuel", "corner cafe", "city bus", "town tram"}[random.IntN(4)], 2+10*random.Float64()
		label := map[string]string{"north fuel": "snacks", "corner cafe": "snacks"}[shop]
		if random.IntN(2) == 0 {
			amount, label = 30+60*random.Float64(), map[string]string{"north fuel": "fuel", "corner cafe": "meals"}[shop]
		}
		if label == "" || random.IntN(30) == 0 {
			label = "travel"
		}
		return []string{fmt.Sprint(shop, " ", random.IntN(9999)), fmt.Sprintf("%.2f", amount), label}
	}).body())
	because := ask(d, `{"payee": "north fuel", "amount": 4.2}`).Because
	if len(because) == 0 || because[0].Precision < 0.9 || !strings.Contains(because[0].Rule, " and amount < ") {
		t.Errorf("the reasons are %+v", because)
	}
	for _, rules := range [][]api.Rule{because, topRules(d, 10)} {
		for i, r := range rules {
			if slices.ContainsFunc(rules[:i], func(before api.Rule) bool {
				return before.Label.Text == r.Label.Text && before.Against == r.Against && (before.Support == r.Support ||
					strings.TrimRight(before.Rule, "0123456789.") == strings.TrimRight(r.Rule, "0123456789."))
			}) {
				t.Errorf("%q repeats another of %+v", r.Rule, rules)
			}
		}
	}
}

func TestTheOnlyLabelNeedsNoReason(t *testing.T) {
	d := newDriver(t, nil)
	d.Query.Explain = true
	repeat(d, `{"text": "the page", "label": "bug"}`, 20)
	if because := ask(d, `{"text": "the invoice"}`).Because; len(because) > 0 {
		t.Errorf("the reasons are %+v", because)
	}
}
