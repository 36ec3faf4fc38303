package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/display"
)

func newSleep() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "sleep NAME... | --all",
		Short:             "Consolidate memories now",
		Long:              "Consolidate memories one after another, and wait for each. A failure does not stop the others.\n\nThe exit status is 0 only if every one of them has slept.",
		Example:           "  basin sleep machines\n  basin sleep --all >/dev/null",
		ValidArgsFunction: completeMemories,
	}
	all, chosen := cmd.Flags().Bool("all", false, "every memory that the key may see"), formatFlag(cmd)
	cmd.Args = func(_ *cobra.Command, names []string) error {
		if *all == (len(names) > 0) {
			return errors.New("name the memories, or give --all")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		c, err := connect(cmd)
		if err == nil && *all {
			names, err = memoryNames(cmd.Context(), c)
		}
		if err != nil {
			return err
		}
		failed := 0
		for _, name := range names {
			report, err := c.Memory(name).Sleep(cmd.Context())
			if err == nil {
				err = saySleep(cmd.OutOrStdout(), *chosen, name, report)
			}
			if err != nil && (len(names) == 1 || cmd.Context().Err() != nil) {
				return err
			} else if err != nil {
				say(cmd.ErrOrStderr(), "basin: %s: %s", name, explain(err))
				failed++
			}
		}
		if failed > 0 {
			return fmt.Errorf("%d of %d memories did not sleep", failed, len(names))
		}
		return nil
	}
	return cmd
}

func saySleep(w io.Writer, chosen format, name string, report api.SleepReport) error {
	switch {
	case report.Error != "":
		return errors.New(report.Error)
	case chosen == asJSON:
		return display.JSON(w, struct {
			Name string `json:"name"`
			api.SleepReport
		}{name, report})
	}
	changes := spellCounts(report.Changes)
	if changes != "" {
		changes = "; " + changes
	}
	say(w, "%s slept for %.2f s: from %s (%s) to %s (%s)%s", name, report.Seconds,
		count(report.Before.Elements, "element", "elements"), byteCount(report.Before.Bytes),
		humanize.Comma(int64(report.After.Elements)), byteCount(report.After.Bytes), changes)
	return nil
}
