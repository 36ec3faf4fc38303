package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/display"
	"github.com/basindb/basin/internal/feed"
	"github.com/basindb/basin/row"
)

const (
	// A request has so many cues, or fewer if their explained answers would spell out more than so many coordinates a
	// step. That keeps the answers well within the limit of a reply.
	cuesPerRequest, explainedCoordinates = 1000, 32_000
	recallHeapBytes                      = 256 << 20
)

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
		collectLazily(recallHeapBytes)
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
		if r.batch = cuesPerRequest; *explain {
			r.batch = max(1, min(r.batch, explainedCoordinates/coordinates(described)))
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

// coordinates returns about how many numbers make up one stimulus of a memory.
func coordinates(m api.Memory) int {
	n := 1
	for _, f := range m.Fields {
		n += max(1, f.Width)
	}
	return n * max(1, m.Settings.Window)
}

// recalling is one run of recall.
type recalling struct {
	memory  client.Memory
	schema  *row.Schema
	options []client.RowsOption
	batch   int // cues
	overlap feed.Overlap
	print   answerPrinter
	unknown []string
}

func (r *recalling) answerAll(ctx context.Context, args []string, layout feed.Layout, kind api.Kind) error {
	if namesFields(args) {
		cue, err := cueOf(args)
		if err == nil {
			err = r.answer(ctx, feed.Only(cue))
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
	if err := r.answer(ctx, in.Parts(ctx)); err != nil {
		return inSource(source, err)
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

// question is one request's cues, and the way to wait for their answers.
type question struct {
	format row.Format
	cues   []row.Record
	wait   func() (client.Recalled[jsontext.Value], error)
}

// answer prints the answers in order, while the next requests are under way.
func (r *recalling) answer(ctx context.Context, parts feed.Parts) error {
	for q, err := range feed.Ahead(ctx, r.questions(ctx, parts), 1) {
		var recalled client.Recalled[jsontext.Value]
		if err == nil {
			recalled, err = q.wait()
		}
		if err == nil {
			r.unknown = withNames(r.unknown, recalled.Unknown)
			err = r.print(q.format, q.cues, recalled.Answers)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *recalling) questions(ctx context.Context, parts feed.Parts) iter.Seq2[question, error] {
	return func(yield func(question, error) bool) {
		for part, err := range parts {
			if err != nil {
				yield(question{}, err)
				return
			}
			var cues []row.Record
			for cue, err := range r.schema.Records(part) {
				if err != nil {
					yield(question{}, err)
					return
				}
				if cues = append(cues, cue); len(cues) == r.batch {
					if !yield(r.ask(ctx, part, cues), nil) {
						return
					}
					cues = make([]row.Record, 0, r.batch)
				}
			}
			if len(cues) > 0 && !yield(r.ask(ctx, part, cues), nil) {
				return
			}
		}
	}
}

// ask starts the request for some of the cues of a part.
func (r *recalling) ask(ctx context.Context, part row.Part, cues []row.Record) question {
	request, lead := part.Emptied(), r.overlap.Lead(cues)
	for _, cue := range slices.Concat(lead, cues) {
		request.Append(cue)
	}
	wait := sync.OnceValues(func() (result client.Recalled[jsontext.Value], _ error) {
		recalled, err := r.memory.Recall(ctx, rowsOf(request), r.options...)
		if err != nil {
			return result, request.Locate(err)
		}
		var answers []jsontext.Value
		if err := json.Unmarshal(recalled.Answers, &answers, jsontext.AllowDuplicateNames(true)); err != nil {
			return result, err
		}
		if len(answers) != len(lead)+len(cues) {
			return result, fmt.Errorf("the server gave %d answers to %s", len(answers), rowCount(len(lead)+len(cues)))
		}
		return client.Recalled[jsontext.Value]{Answers: answers[len(lead):], Unknown: recalled.Unknown}, nil
	})
	go wait() //nolint:errcheck // the second call has it
	return question{part.Format, cues, wait}
}
