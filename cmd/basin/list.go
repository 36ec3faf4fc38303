package main

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/display"
)

func newList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the memories", Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions}
	chosen := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		memories, err := c.Memories(cmd.Context())
		switch {
		case err != nil:
			return err
		case *chosen == asJSON:
			return display.JSON(cmd.OutOrStdout(), api.MemoryList{Memories: memories})
		case len(memories) == 0:
			say(cmd.ErrOrStderr(), "There is no memory yet; make one with basin learn NAME FILE.")
			return nil
		}
		var table display.Table
		table.Add("name", "kind", "rows", "size", "last sleep", "state")
		for _, m := range memories {
			table.Add(m.Name, string(m.Kind), humanize.Comma(m.Rows), byteCount(m.Size.Bytes), moment(m.LastSleep), string(m.State))
		}
		return table.Flush(cmd.OutOrStdout())
	}
	return cmd
}
