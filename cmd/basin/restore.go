package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/engine"
)

func newRestore() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "restore FILE",
		Short:   "Build a new data directory from a backup",
		Long:    "Build a data directory from a backup, or from standard input if FILE is -.\n\nThe directory must be empty or absent, and is left so if the backup is not whole.",
		Example: "  basin restore monday.basin --data /var/lib/basin",
		Args:    cobra.ExactArgs(1),
	}
	dir := dataFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		backup := cmd.InOrStdin()
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			backup = file
		}
		memories, err := engine.Restore(backup, *dir)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Restored %s into %s\n", count(memories, "memory", "memories"), *dir)
		return nil
	}
	return cmd
}
