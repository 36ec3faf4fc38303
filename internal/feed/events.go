package feed

import (
	"container/list"
	"fmt"
	"iter"
	"strings"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/row"
)

const (
	// openGroupBytes bounds the RAM of the groups that may still grow: about 100,000 short sessions.
	openGroupBytes = 32 << 20
	// groupOverhead is about what a group takes besides its text.
	groupOverhead = 224
)

// group is the events that share a key, in the order of the log.
type group struct {
	key   string
	line  int    // of its first event
	items []byte // each followed by a NUL, which no cell holds
	count int
}

// openGroups holds groups in the order of their latest events.
type openGroups struct {
	order list.List
	byKey map[string]*list.Element
	bytes int
}

// add returns the element of the group that the event joins.
func (o *openGroups) add(key, item string, line int) *list.Element {
	element, ok := o.byKey[key]
	if !ok {
		key = strings.Clone(key) // or it would keep its whole part
		element = o.order.PushBack(&group{key: key, line: line})
		o.byKey[key], o.bytes = element, o.bytes+groupOverhead+len(key)
	}
	o.order.MoveToBack(element)
	g := element.Value.(*group)
	o.bytes -= cap(g.items)
	g.items, g.count = append(append(g.items, item...), 0), g.count+1
	o.bytes += cap(g.items)
	return element
}

func (o *openGroups) end(element *list.Element) Entry {
	g := o.order.Remove(element).(*group)
	delete(o.byKey, g.key)
	o.bytes -= groupOverhead + len(g.key) + cap(g.items)
	return Entry{Record: sequence{ID: g.key, Items: strings.Split(string(g.items[:len(g.items)-1]), "\x00")}.record(g.line)}
}

// groups turns a log of events into one row for each key, in the order in which the groups end. A group ends with the
// log, when it is as long as a row may be, or when RAM is short and it has been quiet for longest.
func (in *Input) groups(parts Parts) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		open, keyField, itemField := openGroups{byKey: map[string]*list.Element{}}, row.Fold(in.GroupBy), row.Fold(in.Item)
		var first row.Record
		in.ClosedEarly = 0
		for event, err := range Entries(in.Schema, parts) {
			key, _ := event.Value(keyField)
			item, _ := event.Value(itemField)
			if first.Line == 0 {
				first = event.Record
			}
			if _, named := event.Value(keyField); err == nil && key == "" && item != "" {
				err = missingColumn(event.Record, in.GroupBy, named)
			}
			if err != nil {
				yield(Entry{}, err)
				return
			} else if item == "" {
				continue
			}
			element := open.add(key, item, event.Line)
			if g := element.Value.(*group); g.count == row.MaxListLength || len(g.items) >= partBytes {
				if in.ClosedEarly++; !yield(open.end(element), nil) {
					return
				}
			}
			for open.bytes > openGroupBytes {
				if in.ClosedEarly++; !yield(open.end(open.order.Front()), nil) {
					return
				}
			}
		}
		if _, named := first.Value(itemField); first.Line > 0 && open.order.Len()+in.ClosedEarly == 0 {
			yield(Entry{}, missingColumn(first, in.Item, named))
		}
		for open.order.Len() > 0 && yield(open.end(open.order.Front()), nil) { //nolint:revive // yield does the work
		}
	}
}

func missingColumn(event row.Record, column string, named bool) error {
	problem := &api.Problem{Code: api.CodeBadRow, Line: event.Line, Detail: fmt.Sprintf("the event has nothing in %q; fill it in, or delete the row", column)}
	if !named {
		var names []string
		for _, cell := range event.Cells {
			names = append(names, cell.Name)
		}
		problem.Detail = fmt.Sprintf("the event has no column %q, only %.200s", column, strings.Join(names, ", "))
	}
	return problem
}
