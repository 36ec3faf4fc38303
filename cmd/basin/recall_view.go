package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/display"
	"github.com/basindb/basin/row"
)

// answerView turns a kind's answers into cells.
type answerView struct {
	columns []string
	cells   func(jsontext.Value) ([]string, error)
}

type viewStyle struct {
	number  func(float64) string
	explain bool
	compact bool // for a table rather than a spreadsheet
}

// answerColumn is one column of a view.
type answerColumn[Answer any] struct {
	name string
	cell func(*Answer) string
}

func viewOf(m api.Memory, style viewStyle) answerView {
	switch m.Kind {
	case api.KindLandscape:
		return newView(style.landscape(m))
	case api.KindRules:
		return newView(style.rules())
	case api.KindConcepts:
		return newView(style.concepts())
	case api.KindPathways:
		return newView(style.pathways())
	}
	return newView([]answerColumn[jsontext.Value]{{"answer", func(a *jsontext.Value) string { return a.String() }}})
}

func newView[Answer any](columns []answerColumn[Answer]) answerView {
	view := answerView{cells: func(text jsontext.Value) ([]string, error) {
		var answer Answer
		err, cells := json.Unmarshal(text, &answer, jsontext.AllowDuplicateNames(true)), make([]string, len(columns))
		for i, column := range columns {
			cells[i] = column.cell(&answer)
		}
		return cells, err
	}}
	for _, column := range columns {
		view.columns = append(view.columns, column.name)
	}
	return view
}

// optional spells what may be null.
func optional[T any](value *T, spell func(T) string) string {
	if value == nil {
		return ""
	}
	return spell(*value)
}

func weighted(name string, weight float64) string {
	return name + " (" + strconv.FormatFloat(weight, 'f', 2, 64) + ")"
}

// best spells the first of a list, and rest the others.
func best[T any](list []T, spell func(T) string) string {
	return joined(list[:min(1, len(list))], "", spell)
}
func rest[T any](list []T, spell func(T) string) string {
	return joined(list[min(1, len(list)):], ", ", spell)
}

func (s viewStyle) landscape(m api.Memory) []answerColumn[api.LandscapeAnswer] {
	type answer = api.LandscapeAnswer
	columns := []answerColumn[answer]{
		{"attractor", func(a *answer) string { return optional(a.Attractor, strconv.Itoa) }},
		{"name", func(a *answer) string { return a.Name }},
		{"mass", func(a *answer) string { return s.number(a.Mass) }},
		{"novelty", func(a *answer) string { return optional(a.Novelty, s.number) }},
	}
	if s.compact {
		columns = append(columns, answerColumn[answer]{"filled", func(a *answer) string {
			var filled []string
			for _, name := range slices.Sorted(maps.Keys(a.Filled)) {
				filled = append(filled, name+"="+briefCoordinate(a.Filled[name]))
			}
			return display.List(filled, shownCoordinates)
		}})
	}
	for _, f := range m.Fields {
		if t := row.Type(f.Type); !s.compact && (t == row.Number || t == row.Vector) {
			columns = append(columns, answerColumn[answer]{"filled." + f.Name, func(a *answer) string {
				if value, ok := a.Filled[f.Name]; ok {
					return spellCoordinate(value, s.number)
				}
				return ""
			}})
		}
	}
	if s.explain {
		columns = append(columns, answerColumn[answer]{"unusual", func(a *answer) string {
			return joined(a.Unusual, ", ", func(u api.Unusual) string {
				return u.Field + optional(u.Expected, func(x float64) string { return " (usually " + display.Number(x) + ")" })
			})
		}})
	}
	return columns
}

func (s viewStyle) rules() []answerColumn[api.RulesAnswer] {
	type answer = api.RulesAnswer
	columns := []answerColumn[answer]{
		{"predicted", func(a *answer) string {
			return optional(a.Label, func(l api.Label) string { return l.Text + joined(l.List, "|", api.Symbol.String) })
		}},
		{"probability", func(a *answer) string {
			return best(a.Candidates, func(c api.Candidate) string { return s.number(c.Probability) })
		}},
		{"alternatives", func(a *answer) string {
			return rest(a.Candidates, func(c api.Candidate) string { return weighted(c.Label.String(), c.Probability) })
		}},
	}
	if s.explain {
		columns = append(columns, answerColumn[answer]{"because", func(a *answer) string {
			return joined(a.Because, "; ", func(r api.Rule) string {
				return fmt.Sprintf("%s (%s in %.0f%% of %s)", r.Rule, conclusion(r), 100*r.Precision, rowCount(r.Support))
			})
		}})
	}
	return columns
}

func (s viewStyle) concepts() []answerColumn[api.ConceptsAnswer] {
	type answer = api.ConceptsAnswer
	columns := []answerColumn[answer]{
		{"next", func(a *answer) string { return best(a.Next, func(n api.NextItem) string { return n.Item }) }},
		{"probability", func(a *answer) string {
			return best(a.Next, func(n api.NextItem) string { return s.number(n.Probability) })
		}},
		{"alternatives", func(a *answer) string {
			return rest(a.Next, func(n api.NextItem) string { return weighted(n.Item, n.Probability) })
		}},
		{"surprise", func(a *answer) string { return optional(a.Surprise, s.number) }},
		{"surprise_so_far", func(a *answer) string { return optional(a.SurpriseSoFar, s.number) }},
	}
	if !s.explain {
		return columns
	}
	return append(columns, []answerColumn[answer]{
		{"most_surprising", func(a *answer) string {
			return optional(a.MostSurprising, func(p api.Position) string {
				if p.Item == nil {
					return "the end"
				}
				return fmt.Sprintf("%s (item %d)", *p.Item, p.Position+1)
			})
		}},
		{"completions", func(a *answer) string {
			return joined(a.Completions, ", ", func(c api.Completion) string { return weighted(strings.Join(c.Items, "|"), c.Probability) })
		}},
		{"concepts", func(a *answer) string {
			return joined(a.Concepts, ", ", func(c api.Concept) string { return strings.Join(c.Items, "|") })
		}},
	}...)
}

func (s viewStyle) pathways() []answerColumn[api.PathwaysAnswer] {
	type answer = api.PathwaysAnswer
	columns := []answerColumn[answer]{
		{"response", func(a *answer) string {
			return best(a.Responses, func(r api.ChannelResponse) string { return r.Channel })
		}},
		{"strength", func(a *answer) string {
			return best(a.Responses, func(r api.ChannelResponse) string { return s.number(r.Strength) })
		}},
		{"others", func(a *answer) string {
			return rest(a.Responses, func(r api.ChannelResponse) string { return weighted(r.Channel, r.Strength) })
		}},
	}
	if s.explain {
		columns = append(columns, answerColumn[answer]{"via", func(a *answer) string {
			return best(a.Responses, func(r api.ChannelResponse) string { return joined(r.Via, "|", strconv.Itoa) })
		}})
	}
	return columns
}
