package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strconv"

	"github.com/basindb/basin/api"
)

// Fields declares types by field name.
type Fields = map[string]api.FieldType

// Landscape is a memory that tells a row's category, its novelty and its missing fields.
type Landscape struct{ Typed[api.LandscapeAnswer] }

// LandscapeSettings are all optional.
type LandscapeSettings struct {
	Fields   Fields
	Sleep    string  // a cron line, or "off"
	HalfLife float64 // the rows after which a row counts half
	Sigma    float64 // the width of a dent, in the fields' own units
	Window   int     // each stimulus is the last so many rows of its stream
	Stream   string  // the field that tells streams apart
}

// Landscape names a landscape. It makes no request.
func (c *Client) Landscape(name string) Landscape {
	return Landscape{Typed[api.LandscapeAnswer]{c.Memory(name), api.KindLandscape}}
}

// Create makes the memory unless it exists. One that exists with other settings is an [api.CodeConflict].
func (m Landscape) Create(ctx context.Context, s LandscapeSettings) (api.Memory, error) {
	return m.Memory.Create(ctx, api.Settings{Kind: m.kind, Fields: s.Fields, Sleep: s.Sleep, HalfLife: s.HalfLife, Sigma: s.Sigma, Window: s.Window, Stream: s.Stream})
}

// Attractors yields the attractors, heaviest first.
func (m Landscape) Attractors(ctx context.Context) iter.Seq2[api.Attractor, error] {
	return pages(ctx, m.Memory, "/attractors", nil, func(l api.AttractorList) ([]api.Attractor, int) { return l.Attractors, l.Total })
}

// Attractor describes an attractor. The id of one that has merged leads to its heir.
func (m Landscape) Attractor(ctx context.Context, id int) (api.Attractor, error) {
	return call[api.Attractor](ctx, m.client, get(m.path("/attractors/"+strconv.Itoa(id))))
}

// NameAttractor gives an attractor a name, which its answers then carry. An empty name removes it.
func (m Landscape) NameAttractor(ctx context.Context, id int, name string) (api.Attractor, error) {
	r := request{method: http.MethodPatch, path: m.path("/attractors/" + strconv.Itoa(id)), effect: idempotent}
	return call[api.Attractor](ctx, m.client, withJSON(r, api.AttractorChange{Name: &name}))
}

// Dents yields the dents, heaviest first.
func (m Landscape) Dents(ctx context.Context) iter.Seq2[api.Dent, error] {
	return pages(ctx, m.Memory, "/dents", nil, func(l api.DentList) ([]api.Dent, int) { return l.Dents, l.Total })
}

// Rules is a memory that tells a row's label, and why.
type Rules struct{ Typed[api.RulesAnswer] }

// RulesSettings are optional but for Target.
type RulesSettings struct {
	Target string // the field that holds the label
	Fields Fields
	Sleep  string // a cron line, or "off"
}

// Rules names a rules memory. It makes no request.
func (c *Client) Rules(name string) Rules {
	return Rules{Typed[api.RulesAnswer]{c.Memory(name), api.KindRules}}
}

// Create makes the memory unless it exists. One that exists with other settings is an [api.CodeConflict].
func (m Rules) Create(ctx context.Context, s RulesSettings) (api.Memory, error) {
	return m.Memory.Create(ctx, api.Settings{Kind: m.kind, Fields: s.Fields, Sleep: s.Sleep, Target: s.Target})
}

// Rules yields the rules, strongest first.
func (m Rules) Rules(ctx context.Context) iter.Seq2[api.Rule, error] {
	return pages(ctx, m.Memory, "/rules", nil, func(l api.RuleList) ([]api.Rule, int) { return l.Rules, l.Total })
}

// Concepts is a memory that tells what comes next in a sequence or goes with a set, and how surprising it is.
type Concepts struct{ Typed[api.ConceptsAnswer] }

// ConceptsSettings are all optional.
type ConceptsSettings struct {
	Unordered bool // rows are sets, such as baskets, rather than sequences
	Fields    Fields
	Sleep     string  // a cron line, or "off"
	HalfLife  float64 // the rows after which a row counts half
}

// Concepts names a concepts memory. It makes no request.
func (c *Client) Concepts(name string) Concepts {
	return Concepts{Typed[api.ConceptsAnswer]{c.Memory(name), api.KindConcepts}}
}

// Create makes the memory unless it exists. One that exists with other settings is an [api.CodeConflict].
func (m Concepts) Create(ctx context.Context, s ConceptsSettings) (api.Memory, error) {
	return m.Memory.Create(ctx, api.Settings{Kind: m.kind, Fields: s.Fields, Sleep: s.Sleep, HalfLife: s.HalfLife, Ordered: new(!s.Unordered)})
}

// Concepts yields the sets of items that recur, strongest first.
func (m Concepts) Concepts(ctx context.Context) iter.Seq2[api.Concept, error] {
	return pages(ctx, m.Memory, "/concepts", nil, func(l api.ConceptList) ([]api.Concept, int) { return l.Concepts, l.Total })
}

// Trees yields the trees, commonest base first, to a depth from 0 to 5. With a base, it yields only the tree of that item.
func (m Concepts) Trees(ctx context.Context, base string, depth int) iter.Seq2[api.Tree, error] {
	filter := url.Values{"depth": {strconv.Itoa(depth)}}
	if base != "" {
		filter.Set("base", base)
	}
	return pages(ctx, m.Memory, "/trees", filter, func(l api.TreeList) ([]api.Tree, int) { return l.Trees, l.Total })
}

// Pathways is a memory that tells which channels respond to others.
type Pathways struct{ Typed[api.PathwaysAnswer] }

// PathwaysSettings are all optional.
type PathwaysSettings struct {
	Side   int // the grid has Side × Side neurons
	Fields Fields
	Sleep  string // a cron line, or "off"
}

// Pathways names a pathways memory. It makes no request.
func (c *Client) Pathways(name string) Pathways {
	return Pathways{Typed[api.PathwaysAnswer]{c.Memory(name), api.KindPathways}}
}

// Create makes the memory unless it exists. One that exists with other settings is an [api.CodeConflict].
func (m Pathways) Create(ctx context.Context, s PathwaysSettings) (api.Memory, error) {
	return m.Memory.Create(ctx, api.Settings{Kind: m.kind, Fields: s.Fields, Sleep: s.Sleep, Side: s.Side})
}

// Grid returns the ports, neurons and links: enough to draw the memory.
func (m Pathways) Grid(ctx context.Context) (api.Pathways, error) {
	reply, err := call[api.PathwaysReply](ctx, m.client, get(m.path("/pathways")))
	return reply.Pathways, err
}
