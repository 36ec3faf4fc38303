package main

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/internal/display"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/migrations"
	"github.com/basindb/basin/storage"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify a data directory, and say what a repair would drop",
		Long:  "Read and replay every memory of a stopped server. The exit status is 1 if any is damaged.",
		Args:  cobra.NoArgs,
	}
	dir := dataFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		damaged, beyond, err := examine(cmd, *dir, engine.Check, "a repair would drop")
		if err == nil && damaged > 0 {
			err = fmt.Errorf("%s damaged; restore a backup, or run basin repair", count(damaged, "memory is", "memories are"))
		}
		return errors.Join(err, beyondError(beyond))
	}
	return cmd
}

func beyondError(memories int) error {
	if memories == 0 {
		return nil
	}
	return fmt.Errorf("this version cannot load %s; use the version that wrote the data", count(memories, "memory", "memories"))
}

// examine prints the findings of a check or a repair. It counts the damaged memories, and those that are beyond this version.
func examine(cmd *cobra.Command, dir string, find func(*storage.Store, []memory.Kind) ([]engine.Finding, error), remedy string) (damaged, beyond int, err error) {
	if !storage.Exists(dir) {
		return 0, 0, fmt.Errorf("%s is not a data directory; name one with --data", dir)
	}
	store, err := migrations.Open(dir, slog.New(slog.DiscardHandler))
	if errors.Is(err, storage.ErrLocked) {
		return 0, 0, fmt.Errorf("%w; stop the server first", err)
	} else if err != nil {
		return 0, 0, err
	}
	findings, err := find(store, kinds)
	for _, f := range findings {
		rows := count(f.Rows, "row", "rows")
		switch {
		case f.Damage == nil:
			fmt.Fprintf(cmd.OutOrStdout(), "%s: sound, %s\n", f.Name, rows)
			continue
		case f.Beyond:
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %v\n  its stored data is sound, but this version cannot load it; a repair leaves it alone\n", f.Name, display.Lines(f.Damage.Error()))
			beyond++
			continue
		case f.Kept == 0 && f.Rows == 0:
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %v\n  %s all that it has learned\n", f.Name, display.Lines(f.Damage.Error()), remedy)
		default:
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %v\n  %s its last %s (journal entries %d to %d), which leaves %s\n",
				f.Name, display.Lines(f.Damage.Error()), remedy, count(f.End-f.Kept, "request", "requests"), f.Kept+1, f.End, rows)
		}
		damaged++
	}
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Read %s in %s\n", count(len(findings), "memory", "memories"), dir)
	}
	return damaged, beyond, errors.Join(err, store.Close())
}
