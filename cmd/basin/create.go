package main

import "github.com/spf13/cobra"

func newCreate() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "create NAME",
		Short:             "Create an empty memory",
		Long:              "Create an empty memory. One that exists with the same settings is left as it is.",
		Example:           "  basin create machines --half-life 100000\n  basin create tickets --target team --field subject=text",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	settings := settingsFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		m, err := c.Memory(args[0]).Create(cmd.Context(), withKind(settings()))
		if err == nil {
			say(cmd.OutOrStdout(), "%q is a %s memory with %s.", m.Name, m.Kind, rowCount(m.Rows))
		}
		return err
	}
	return cmd
}
