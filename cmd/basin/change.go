package main

import (
	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
)

func newChange() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "change NAME",
		Short:             "Change a memory's schedule, half-life or fields",
		Long:              "Change the settings that may change. A field that has been learned can only be ignored from now on. A half-life of 0 stops the fading.",
		Example:           "  basin change machines --field serial=ignore --sleep '0 * * * *'",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeMemory,
	}
	var settings api.Settings
	changeableFlags(cmd, &settings)
	cmd.MarkFlagsOneRequired("field", "sleep", "half-life")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		change := api.SettingsChange{Fields: settings.Fields, Sleep: settings.Sleep}
		if cmd.Flags().Changed("half-life") {
			change.HalfLife = &settings.HalfLife
		}
		m, err := c.Memory(args[0]).Change(cmd.Context(), change)
		if err == nil {
			say(cmd.OutOrStdout(), "%q now has: %s", m.Name, spellSettings(m.Settings))
		}
		return err
	}
	return cmd
}
