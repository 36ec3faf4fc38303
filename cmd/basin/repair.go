package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/engine"
)

func newRepair() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repair",
		Short: "Take each damaged memory back to its last good entry",
		Long:  "Take each damaged memory of a stopped server back to its last good entry, and say what was dropped.\n\nRun basin check first to see what that would be.",
		Args:  cobra.NoArgs,
	}
	dir := dataFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		_, beyond, err := examine(cmd, *dir, engine.Repair, "repaired by dropping")
		return errors.Join(err, beyondError(beyond))
	}
	return cmd
}
