package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
)

func newName() *cobra.Command {
	return &cobra.Command{
		Use:               "name NAME ATTRACTOR TEXT",
		Short:             "Name an attractor of a landscape",
		Long:              "Give an attractor a name, which answers then carry. An empty text removes it.",
		Example:           "  basin name machines 3 idle",
		Args:              cobra.ExactArgs(3),
		ValidArgsFunction: completeMemory,
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := strconv.Atoi(args[1])
			if err != nil {
				return fmt.Errorf("%q is not an attractor's number; basin show lists them", args[1])
			}
			c, err := connect(cmd)
			if err != nil {
				return err
			}
			attractor, err := c.Landscape(args[0]).NameAttractor(cmd.Context(), id, args[2])
			if err == nil {
				say(cmd.OutOrStdout(), "Attractor %d is now named %q.", attractor.ID, attractor.Name)
			}
			return err
		},
	}
}
