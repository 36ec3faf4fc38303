package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/display"
)

func newWander() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wander NAME [FROM...]",
		Short: "Walk among a landscape's attractors, or along concepts",
		Long: "Walk among a landscape's attractors, or along ordered concepts, at the learned frequencies, and print a step on each line.\n\n" +
			"FROM is the walk so far: attractors' numbers, or items.",
		Example:           "  basin wander visits /home --steps 10\n  basin wander machines --seed 7 --format json",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeMemory,
	}
	var wander api.Wander
	cmd.Flags().IntVar(&wander.Steps, "steps", 20, "take at most `N` steps")
	cmd.Flags().Int64Var(&wander.Seed, "seed", 0, "take the walk that this `NUMBER` draws (default: a new one each time)")
	signs := cmd.Flags().String("signs", "", "make each choice by these `SIGNS`, + and -, as a walk in JSON lists them")
	cmd.MarkFlagsMutuallyExclusive("seed", "signs")
	chosen := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("signs") {
			wander.Signs = signs
		} else if !cmd.Flags().Changed("seed") {
			wander.Seed = int64(rand.Int32())
		}
		m, err := c.Memory(args[0]).Describe(cmd.Context())
		if err == nil {
			wander.From, err = symbolsOf(m.Kind, args[1:])
		}
		if err != nil {
			return err
		}
		walk, err := c.Memory(args[0]).Wander(cmd.Context(), wander)
		switch {
		case err != nil:
			return err
		case *chosen == asJSON:
			return display.JSON(cmd.OutOrStdout(), walk)
		}
		for _, step := range walk.Path {
			say(cmd.OutOrStdout(), "%s", step)
		}
		return nil
	}
	return cmd
}

func symbolsOf(kind api.Kind, words []string) (symbols []api.Symbol, err error) {
	for _, word := range words {
		symbol := api.TextSymbol(word)
		if kind == api.KindLandscape {
			id, err := strconv.Atoi(word)
			if err != nil {
				return nil, fmt.Errorf("%q is not an attractor's number; basin show lists them", word)
			}
			symbol = api.NumberSymbol(id)
		}
		symbols = append(symbols, symbol)
	}
	return symbols, nil
}
