package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/display"
	"github.com/basindb/basin/row"
)

const (
	summaryFindings  = 8  // after a learn
	listedNames      = 20 // of fields
	shownCoordinates = 6  // of a centre, and of a list in it
)

func sayFields(w io.Writer, heading string, fields []api.Field) {
	var names []string
	for _, f := range fields {
		switch {
		case row.Type(f.Type) == row.Ignore:
		case f.Width > 0:
			names = append(names, fmt.Sprintf("%s (%d numbers)", f.Name, f.Width))
		default:
			names = append(names, f.Name)
		}
	}
	if names != nil {
		say(w, "%s: %s", heading, display.List(names, listedNames))
	}
}

// findings is the strongest of what a memory has learned, as a table under a heading.
type findings struct {
	heading string
	header  []string
	rows    [][]string
}

// sayFindings prints up to limit of the strongest things that a memory has learned.
func sayFindings(ctx context.Context, w io.Writer, c *client.Client, m api.Memory, limit int) error {
	if a := m.Accuracy; a != nil && a.Rows > 0 {
		say(w, "Accuracy: %s on about the last %s, each before it was learned (the commonest label gets %s)", percent(a.Running), rowCount(a.Rows), percent(a.Baseline))
	}
	find := map[api.Kind]func(context.Context, *client.Client, api.Memory, int) (findings, error){
		api.KindLandscape: findAttractors, api.KindRules: findRules, api.KindConcepts: findConcepts, api.KindPathways: findResponses,
	}[m.Kind]
	if find == nil {
		return nil
	}
	found, err := find(ctx, c, m, limit)
	if err != nil || len(found.rows) == 0 {
		return err
	}
	table := display.Table{Indent: "  "}
	table.Add(found.header...)
	for _, cells := range found.rows {
		table.Add(cells...)
	}
	fmt.Fprintf(w, "\n%s:\n", found.heading)
	return table.Flush(w)
}

func findAttractors(ctx context.Context, c *client.Client, m api.Memory, limit int) (findings, error) {
	attractors, err := client.Collect(c.Landscape(m.Name).Attractors(ctx), limit)
	total := max(m.Counts["attractors"], len(attractors))
	found := findings{heading: "Found " + count(total, "attractor", "attractors"), header: []string{"attractor", "rows", "share"}}
	if total > len(attractors) {
		found.heading += fmt.Sprintf(", of which the heaviest %d", len(attractors))
	}
	fields := slices.DeleteFunc(slices.Clone(m.Fields), func(f api.Field) bool {
		return !slices.ContainsFunc(attractors, func(a api.Attractor) bool { _, ok := a.Center[f.Name]; return ok })
	})
	fields = fields[:min(len(fields), shownCoordinates)]
	for _, f := range fields {
		found.header = append(found.header, f.Name)
	}
	for _, a := range attractors {
		cells := []string{strings.TrimSpace(fmt.Sprint(a.ID, " ", a.Name)), display.Number(a.Mass), percent(a.Share)}
		for _, f := range fields {
			var cell string
			if at, ok := a.Center[f.Name]; ok {
				cell = briefCoordinate(at)
			}
			cells = append(cells, cell)
		}
		found.rows = append(found.rows, cells)
	}
	return found, err
}

func briefCoordinate(c api.Coordinate) string {
	if len(c.List) > shownCoordinates {
		return joined(c.List[:shownCoordinates], "|", display.Number) + "|…"
	}
	return spellCoordinate(c, display.Number)
}

func spellCoordinate(c api.Coordinate, number func(float64) string) string {
	if c.List != nil {
		return joined(c.List, "|", number)
	}
	return number(c.Number)
}

func findRules(ctx context.Context, c *client.Client, m api.Memory, limit int) (findings, error) {
	rules, err := client.Collect(c.Rules(m.Name).Rules(ctx), limit)
	found := findings{heading: "The strongest rules", header: []string{m.Settings.Target, "rows", "right", "when"}}
	for _, r := range rules {
		found.rows = append(found.rows, []string{conclusion(r), strconv.Itoa(r.Support), percent(r.Precision), r.Rule})
	}
	return found, err
}

func conclusion(r api.Rule) string {
	if r.Against {
		return "not " + r.Label.String()
	}
	return r.Label.String()
}

// findConcepts falls back on the commonest items where no set recurs.
func findConcepts(ctx context.Context, c *client.Client, m api.Memory, limit int) (findings, error) {
	concepts, err := client.Collect(c.Concepts(m.Name).Concepts(ctx), limit)
	found := findings{heading: "The strongest concepts", header: []string{"rows", "items"}}
	for _, concept := range concepts {
		found.rows = append(found.rows, []string{strconv.Itoa(concept.Rows), strings.Join(concept.Items, ", ")})
	}
	if err != nil || concepts != nil {
		return found, err
	}
	trees, err := client.Collect(c.Concepts(m.Name).Trees(ctx, "", 1), limit)
	found = findings{heading: "The commonest items", header: []string{"item", "count", "goes on with"}}
	for _, tree := range trees {
		next := joined(tree.Children[:min(len(tree.Children), shownCoordinates)], ", ", func(child api.Tree) string { return child.Item })
		found.rows = append(found.rows, []string{tree.Item, strconv.Itoa(tree.Count), next})
	}
	return found, err
}

// findResponses cues each channel by itself.
func findResponses(ctx context.Context, c *client.Client, m api.Memory, limit int) (findings, error) {
	found, pathways := findings{heading: "The strongest pathways", header: []string{"channel", "strength", "responding"}}, c.Pathways(m.Name)
	grid, err := pathways.Grid(ctx)
	if err != nil {
		return found, err
	}
	var cues []map[string]string
	for _, port := range grid.Ports {
		cues = append(cues, cueOfChannel(m.Fields, port.Channel))
	}
	recalled, err := pathways.Recall(ctx, client.Values(cues...))
	for i := range recalled.Answers {
		recalled.Answers[i].ID = grid.Ports[i].Channel
	}
	answers := slices.DeleteFunc(recalled.Answers, func(a api.PathwaysAnswer) bool { return len(a.Responses) == 0 })
	slices.SortStableFunc(answers, func(a, b api.PathwaysAnswer) int {
		return cmp.Compare(b.Responses[0].Strength, a.Responses[0].Strength)
	})
	for _, a := range answers[:min(len(answers), limit)] {
		found.rows = append(found.rows, []string{a.ID, display.Number(a.Responses[0].Strength), joined(a.Responses, ", ", func(r api.ChannelResponse) string { return r.Channel })})
	}
	return found, err
}

// cueOfChannel returns the row that drives a channel, which is called by its field, by "field=value", or by its item.
func cueOfChannel(fields []api.Field, channel string) map[string]string {
	for _, f := range fields {
		if value, ok := strings.CutPrefix(channel, f.Name+"="); ok {
			return map[string]string{f.Name: value}
		} else if channel == f.Name && row.Type(f.Type) == row.Intensity {
			return map[string]string{f.Name: "1"}
		}
	}
	return map[string]string{"items": channel}
}
