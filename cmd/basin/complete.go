package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/client"
)

func memoryNames(ctx context.Context, c *client.Client) (names []string, err error) {
	memories, err := c.Memories(ctx)
	for _, m := range memories {
		names = append(names, m.Name)
	}
	return names, err
}

// completeMemories offers a shell the names of the memories, or nothing if no server answers.
func completeMemories(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if c, err := connect(cmd); err == nil {
		names, _ = memoryNames(cmd.Context(), c)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeMemory(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return completeMemories(cmd, args, typed)
}

func completeMemoryThenFile(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 1 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return completeMemory(cmd, args, typed)
}
