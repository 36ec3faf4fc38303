package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/display"
	"github.com/basindb/basin/internal/feed"
	"github.com/basindb/basin/row"
)

// cuesPerRequest keeps even explained answers well within the limit of a reply.
const cuesPerRequest = 1000

func newRecall() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recall NAME [FILE | FIELD=VALUE...]",
		Short: "Ask a memory about rows, without teaching it",
		Long:  "Ask a memory about each row of a file or of standard input, or about one row given as FIELD=VALUE, and print the input beside the answers.",
		Example: "  basin recall machines heat=71 load=0.9\n  basin recall spending new.csv --explain\n" +
			"  basin recall spending new.csv --format csv > labelled.csv\n  basin recall visits items='/home|/search'",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeMemoryThenFile,
	}
	var chosen format
	layout := layoutFlags(cmd)
	choiceFlag(cmd, &chosen, "format", "how to print the answers (default: a table on a terminal, else csv)", asTable, asCSV, asJSON)
	top := cmd.Flags().Int("top", 3, "list `N` candidates in each answer")
	explain := cmd.Flags().Bool("explain", false, "add the reasons to each answer")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		r := recalling{memory: c.Memory(args[0]), options: []client.RowsOption{client.Top(*top)}}
		if *explain {
			r.options = append(r.options, client.Explain())
		}
		described, err := r.memory.Describe(cmd.Context())
		if err != nil {
			return err
		}
		if r.schema, err = schemaOf(described.Settings, described.Fields); err != nil {
			return err
		}
		r.overlap = feed.Overlap{Rows: described.Settings.Window - 1, Stream: row.Fold(described.Settings.Stream)}
		r.print = newAnswerPrinter(cmd.OutOrStdout(), chosen, described, *explain)
		err = r.answerAll(cmd.Context(), args[1:], *layout, described.Kind)
		if r.unknown != nil {
			say(cmd.ErrOrStderr(), "basin: %q has not learned these fields, so they had no say: %s", args[0], display.List(r.unknown, listedNames))
		}
		return err
	}
	return cmd
}

// recalling is one run of recall.
type recalling struct {
	memory  client.Memory
	schema  *row.Schema
	options []client.RowsOption
	overlap feed.Overlap
	print   answerPrinter
	unknown []string
}

func (r *recalling) answerAll(ctx context.Context, args []string, layout feed.Layout, kind api.Kind) error {
	if namesFields(args) {
		cue, err := cueOf(args)
		if err == nil {
			err = r.answerPart(ctx, cue)
		}
		if problem, ok := errors.AsType[*api.Problem](err); ok {
			problem.Line = 0
		}
		return err
	}
	source, err := openSource(args)
	if err != nil {
		return err
	}
	defer source.Close()
	in := inputOf(source, layout, kind, r.schema)
	if err := in.Settle(ctx); err != nil {
		return inSource(source, err)
	}
	for part, err := range feed.Ahead(ctx, in.Parts(ctx), 1) {
		if err == nil {
			err = r.answerPart(ctx, part)
		}
		if err != nil {
			return inSource(source, err)
		}
	}
	return nil
}

// namesFields says whether the arguments are FIELD=VALUE rather than a file.
func namesFields(args []string) bool {
	if len(args) != 1 {
		return len(args) > 1
	}
	_, err := os.Stat(args[0])
	return err != nil && strings.Contains(args[0], "=")
}

func cueOf(args []string) (cue row.Part, err error) {
	var members []string
	for _, arg := range args {
		name, value, ok := strings.Cut(arg, "=")
		quotedName, nameErr := jsontext.AppendQuote(nil, name)
		quotedValue, valueErr := jsontext.AppendQuote(nil, value)
		if !ok || nameErr != nil || valueErr != nil {
			return cue, fmt.Errorf("%q is not FIELD=VALUE; name one file, or give the fields of one row", arg)
		}
		members = append(members, string(quotedName)+":"+string(quotedValue))
	}
	cue.Append(row.Record{Line: 1, Text: "{" + strings.Join(members, ",") + "}"})
	return cue, nil
}

func (r *recalling) answerPart(ctx context.Context, part row.Part) error {
	var cues []row.Record
	for cue, err := range r.schema.Records(part) {
		if cues = append(cues, cue); err == nil && len(cues) == cuesPerRequest {
			cues, err = nil, r.answer(ctx, part, cues)
		}
		if err != nil {
			return err
		}
	}
	if cues == nil {
		return nil
	}
	return r.answer(ctx, part, cues)
}

func (r *recalling) answer(ctx context.Context, part row.Part, cues []row.Record) error {
	request, lead := part.Emptied(), r.overlap.Lead(cues)
	for _, cue := range append(lead, cues...) {
		request.Append(cue)
	}
	recalled, err := r.memory.Recall(ctx, rowsOf(request), r.options...)
	if err != nil {
		return request.Locate(err)
	}
	var answers []jsontext.Value
	if err := json.Unmarshal(recalled.Answers, &answers); err != nil {
		return err
	}
	if len(answers) != len(lead)+len(cues) {
		return fmt.Errorf("the server gave %d answers to %s", len(answers), rowCount(len(lead)+len(cues)))
	}
	r.unknown = withNames(r.unknown, recalled.Unknown)
	return r.print(part.Format, cues, answers[len(lead):])
}
