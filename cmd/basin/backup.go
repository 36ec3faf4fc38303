package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/engine"
)

func newBackup() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "backup FILE",
		Short:   "Save a backup of a running server",
		Long:    "Save a backup of every memory while the server runs, or write it to standard output if FILE is -.\n\nFILE is replaced only once the new backup has been verified.",
		Example: "  basin backup monday.basin",
		Args:    cobra.ExactArgs(1),
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		backup, err := c.Backup(cmd.Context())
		if err != nil {
			return err
		}
		defer backup.Close()
		if args[0] == "-" {
			_, err = engine.VerifyBackup(io.TeeReader(backup, cmd.OutOrStdout()))
			return err
		}
		var memories int
		if err := replaceFile(args[0], func(file *os.File) (err error) {
			memories, err = engine.VerifyBackup(io.TeeReader(backup, file))
			return err
		}); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Saved %s to %s\n", count(memories, "memory", "memories"), args[0])
		return nil
	}
	return cmd
}
