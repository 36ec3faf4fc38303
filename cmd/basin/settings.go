package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// settingsFlags adds the flags that set a memory up. The function it returns reads them, and infers the kind if one shows it.
func settingsFlags(cmd *cobra.Command) func() api.Settings {
	var settings api.Settings
	var names []api.Kind
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	choiceFlag(cmd, &settings.Kind, "kind", "the kind of memory (default: a landscape, or what the other flags imply)", names...)
	changeableFlags(cmd, &settings)
	flags := cmd.Flags()
	flags.StringVar(&settings.Target, "target", "", "rules: the `COLUMN` that holds the label")
	flags.Float64Var(&settings.Sigma, "sigma", 0, "landscape: the `WIDTH` of a dent, in the fields' own units")
	flags.IntVar(&settings.Window, "window", 0, "landscape: make each stimulus of the last so many `ROWS`")
	flags.StringVar(&settings.Stream, "stream", "", "landscape: the `COLUMN` that tells a window's streams apart")
	flags.IntVar(&settings.Side, "side", 0, "pathways: the grid has `N` × N neurons")
	unordered := flags.Bool("unordered", false, "concepts: rows are sets, such as baskets, rather than sequences")
	return func() api.Settings {
		if flags.Changed("unordered") {
			settings.Ordered = new(!*unordered)
		}
		switch {
		case settings.Kind != "":
		case settings.Target != "":
			settings.Kind = api.KindRules
		case settings.Ordered != nil:
			settings.Kind = api.KindConcepts
		case settings.Side != 0:
			settings.Kind = api.KindPathways
		}
		return settings
	}
}

// changeableFlags adds the flags of the settings that may change later.
func changeableFlags(cmd *cobra.Command, settings *api.Settings) {
	cmd.Flags().Var((*fieldsFlag)(&settings.Fields), "field", "declare a field as "+fieldTypes+"; may be repeated")
	cmd.Flags().StringVar(&settings.Sleep, "sleep", "", "the `SCHEDULE` of sleeps: a cron line, or off (default: nightly at 3)")
	cmd.Flags().Float64Var(&settings.HalfLife, "half-life", 0, "landscape, concepts: the `ROWS` after which a row counts half")
}

const fieldTypes = "number, category, code, text, tags, bits, vector or ignore"

type fieldsFlag map[string]api.FieldType

func (f *fieldsFlag) String() string { return "" }
func (f *fieldsFlag) Type() string   { return "NAME=TYPE" }

func (f *fieldsFlag) Set(declaration string) error {
	at := strings.LastIndexByte(declaration, '=')
	fieldType := api.FieldType(declaration[at+1:])
	if at <= 0 || !fieldType.Valid() {
		return fmt.Errorf("it takes NAME=TYPE, where the type is %s", fieldTypes)
	}
	*f = withFields(*f, fieldsFlag{declaration[:at]: fieldType})
	return nil
}

// withFields returns the declarations with the changes made.
func withFields(fields, changes map[string]api.FieldType) map[string]api.FieldType {
	merged := map[string]api.FieldType{}
	maps.Copy(merged, fields)
	for name, fieldType := range changes {
		maps.DeleteFunc(merged, func(other string, _ api.FieldType) bool { return row.Fold(other) == row.Fold(name) })
		merged[name] = fieldType
	}
	return merged
}

// schemaOf returns the schema by which the server reads the rows of a memory.
func schemaOf(settings api.Settings, learned []api.Field) (*row.Schema, error) {
	at := slices.IndexFunc(kinds, func(kind memory.Kind) bool { return kind.Name == settings.Kind })
	if at < 0 {
		return nil, fmt.Errorf("this version of basin does not know the kind %q; use the server's own", settings.Kind)
	}
	plan, err := kinds[at].Plan(settings)
	if err != nil {
		return nil, err
	}
	var known row.Known
	for _, f := range learned {
		known.Fields = append(known.Fields, row.Field{Name: f.Name, Key: row.Fold(f.Name), Type: row.Type(f.Type), Width: f.Width})
	}
	return row.NewSchema(plan.Rules, known).Redeclare(plan.Rules)
}

// withKind returns the settings with a kind: their own, the first of the others that is set, or landscape.
func withKind(settings api.Settings, others ...api.Kind) api.Settings {
	settings.Kind = cmp.Or(settings.Kind, cmp.Or(others...), api.KindLandscape)
	return settings
}
