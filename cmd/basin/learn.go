package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/display"
	"github.com/basindb/basin/internal/feed"
	"github.com/basindb/basin/row"
)

// learnHeapBytes keeps learn under 100 MiB of RSS.
const learnHeapBytes = 64 << 20

func newLearn() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "learn NAME [FILE]",
		Short: "Teach a memory the rows of a file, creating it if need be",
		Long: "Teach a memory the rows of a file or of standard input: CSV, JSON or NDJSON, gzipped or not, of any size.\n\n" +
			"A file is checked before its first row is sent. A pipe is sent as it arrives. The command ends with a sleep and a summary.",
		Example: "  basin learn machines readings.csv\n  basin learn spending statement.csv --target category\n" +
			"  basin learn visits clicks.csv --group-by session --item page\n  basin learn shop baskets.txt --unordered\n" +
			"  tail -f readings.ndjson | basin learn machines",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeMemoryThenFile,
	}
	var l learning
	settings, layout := settingsFlags(cmd), layoutFlags(cmd)
	cmd.Flags().Var(&l.from, "skip", "leave out the rows that an interrupted run has sent, as its message says")
	cmd.Flags().BoolVar(&l.keepOrder, "keep-order", false, "send a file that is sorted by its target as it is")
	cmd.Flags().BoolVar(&l.staysAwake, "no-sleep", false, "do not end with a sleep")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		collectLazily(learnHeapBytes)
		source, err := openSource(args[1:])
		if err != nil {
			return err
		}
		defer source.Close()
		if l.client, err = connect(cmd); err != nil {
			return err
		}
		l.memory, l.out = l.client.Memory(args[0]), cmd.OutOrStdout()
		if err := l.prepare(cmd.Context(), settings(), source, *layout); err != nil {
			return err
		}
		if err := l.teach(cmd.Context()); err != nil {
			return l.stopped(err)
		}
		return l.finish(cmd.Context())
	}
	return cmd
}

// learning is one run of learn.
type learning struct {
	from                  position
	keepOrder, staysAwake bool

	client   *client.Client
	memory   client.Memory
	out      io.Writer
	settings api.Settings // those to create or change, if any
	exists   bool
	target   string
	input    *feed.Input
	survey   feed.Survey // of a file, or of a stream's first part
	sender   sender
}

// prepare works out how the memory will read the rows. It changes nothing.
func (l *learning) prepare(ctx context.Context, asked api.Settings, source *feed.Source, layout feed.Layout) error {
	described, err := l.memory.Describe(ctx)
	if l.exists = err == nil; !l.exists && codeOf(err) != api.CodeNotFound {
		return err
	}
	var implied api.Kind
	if layout.GroupBy != "" || layout.Form == feed.Lines || layout.Form == feed.Text {
		implied = api.KindConcepts
	}
	l.settings = withKind(asked, described.Kind, implied)
	settings := l.settings
	if l.exists {
		if err := l.checkSame(ctx, described); err != nil {
			return err
		}
		settings = described.Settings
		settings.Fields = withFields(settings.Fields, asked.Fields)
	} else if l.from != (position{}) {
		return fmt.Errorf("there is no memory %q to go on with; leave out --skip, or run basin create first", l.memory.Name())
	}
	schema, err := schemaOf(settings, described.Fields)
	l.target, l.input = settings.Target, inputOf(source, layout, settings.Kind, schema)
	return err
}

// checkSame has the server compare the settings that were asked for with the memory's. Fields may be added later.
func (l *learning) checkSame(ctx context.Context, described api.Memory) error {
	if described.State == api.StateDamaged {
		return errors.New(described.Damage)
	}
	asked, target := l.settings, described.Settings.Target
	if asked.Fields = nil; asked.Kind == described.Kind && (asked.Target == "" || row.Fold(asked.Target) == row.Fold(target)) {
		asked.Target = target
	}
	_, err := l.memory.Create(ctx, asked)
	return err
}

// teach checks what it can, and only then touches the memory.
func (l *learning) teach(ctx context.Context) error {
	in := l.input
	l.sender = sender{memory: l.memory, schema: in.Schema, at: l.from, checked: in.IsFile()}
	parts, total := in.Parts(ctx), int64(unknownTotal)
	if in.IsFile() {
		if err := l.checkFile(ctx); err != nil {
			return err
		}
		if total = int64(l.survey.Rows); l.survey.Runs != nil && !l.keepOrder {
			parts = feed.Interleave(in.Schema, parts, l.survey.Runs)
		}
	}
	if err := l.sender.resolveDoubt(ctx); err != nil {
		return err
	}
	progress, ready := newProgress("Learning", total), false
	defer progress.Finish() //nolint:errcheck // it only draws
	for part, err := range feed.Ahead(ctx, feed.Skip(in.Schema, parts, l.sender.at.rows), 1) {
		if err == nil && !l.exists && !in.IsFile() {
			err = l.check(ctx, feed.Only(part), func() {})
		}
		if err == nil && !ready {
			ready, err = true, l.setUp(ctx)
		}
		if err == nil {
			err = l.sender.send(ctx, part)
		}
		if err != nil {
			return err
		}
		_ = progress.Set(l.sender.at.rows)
	}
	if !l.exists {
		return errors.New("it has no rows")
	}
	return nil
}

func (l *learning) checkFile(ctx context.Context) error {
	_, size := l.input.Progress()
	progress := newProgress("Checking", size, progressbar.OptionShowBytes(true))
	defer progress.Finish() //nolint:errcheck // it only draws
	if err := l.input.Settle(ctx); err != nil {
		return err
	}
	return l.check(ctx, l.input.Parts(ctx), func() {
		read, _ := l.input.Progress()
		_ = progress.Set64(read)
	})
}

func (l *learning) check(ctx context.Context, parts feed.Parts, progress func()) (err error) {
	if l.survey, err = feed.Check(ctx, l.input.Schema, parts, l.target, progress); err != nil || l.survey.Rows == 0 || l.survey.Skipped < l.survey.Rows {
		return err
	}
	hint := ""
	if l.settings.Kind == api.KindLandscape {
		hint = ". To learn labels, add --target COLUMN; for sequences, baskets or text, --kind concepts"
	}
	return fmt.Errorf("no row has anything to learn: each needs %s, and the fields are %s%s", l.input.Schema.Wanted(), display.Line(strings.Join(l.survey.Names, ", ")), hint)
}

// setUp creates the memory, or gives it the fields that were declared.
func (l *learning) setUp(ctx context.Context) (err error) {
	if !l.exists {
		_, err = l.memory.Create(ctx, l.settings)
		l.exists = err == nil
	} else if l.settings.Fields != nil {
		_, err = l.memory.Change(ctx, api.SettingsChange{Fields: l.settings.Fields})
	}
	return err
}

// stopped adds to an error how many rows were learned, and how to go on.
func (l *learning) stopped(err error) error {
	err = inSource(l.input.Source, err)
	at, learned := l.sender.at, "Learned "+rowCount(l.sender.total.Learned)
	switch {
	case at == position{}:
		return fmt.Errorf("%w\nNo row was learned", err)
	case at.doubtful > 0:
		learned += fmt.Sprintf(", and perhaps the next %d", at.doubtful)
	}
	again := "run the same command"
	if !l.input.IsFile() {
		again = "send the rows that follow, or the same input"
	}
	return fmt.Errorf("%w\n%s. To go on, %s with --skip %s", err, learned, again, &at)
}

// finish sleeps, and sums up.
func (l *learning) finish(ctx context.Context) error {
	total, in := l.sender.total, l.input
	say(l.out, "Learned %s from %s into %q, a %s memory.", rowCount(total.Learned), in.Name, l.memory.Name(), l.settings.Kind)
	if total.Skipped > 0 {
		say(l.out, "Skipped %s with nothing to learn; each needs %s.", rowCount(total.Skipped), in.Schema.Wanted())
	}
	if l.survey.Runs != nil && in.IsFile() && !l.keepOrder {
		say(l.out, "The file is sorted by %s, so its rows were sent interleaved.", l.target)
	}
	if in.Form == feed.Lines {
		say(l.out, "Each line was split into items at %q. To change that, use --delimiter, or --input text for sentences.", in.Delimiter)
	}
	if l.sender.decimal == ',' {
		say(l.out, "Its numbers have decimal commas.")
	}
	if in.ClosedEarly > 0 {
		say(l.out, "%s ended before the log did, for lack of room; any later event with the same %s began a new one.", count(in.ClosedEarly, "group", "groups"), in.GroupBy)
	}
	if !l.staysAwake && total.Learned > 0 {
		if err := whileSaying("Sleeping", func() error { _, err := l.memory.Sleep(ctx); return err }); err != nil {
			return fmt.Errorf("every row was learned, so do not send them again, but the sleep failed: %w", err)
		}
	}
	described, err := l.memory.Describe(ctx)
	if err == nil {
		sayFields(l.out, "Fields used", described.Fields)
		if len(total.Ignored) > 0 && in.GroupBy == "" { // a group's only other field is the id that it was given here
			say(l.out, "Fields left out: %s", display.List(total.Ignored, listedNames))
		}
		err = sayFindings(ctx, l.out, l.client, described, summaryFindings)
	}
	if err != nil {
		return fmt.Errorf("every row was learned, so do not send them again, but the summary failed: %w", err)
	}
	return nil
}
