package main

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/server/console"
)

// consoleLifetime is a working day: a link that lingers in a terminal or a browser's history is soon worthless.
const consoleLifetime = 12 * time.Hour

func newConsole() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "console",
		Short:   "Print a link that opens the web console",
		Long:    "Print a link that opens the web console and signs in.\n\nThe link holds a new key that lapses, never the admin key.",
		Example: "  basin console\n  basin console --role read --expires 1h",
		Args:    cobra.NoArgs,
	}
	role := api.RoleWrite
	choiceFlag(cmd, &role, "role", "read only looks and asks; write also creates, teaches, names and puts to sleep", api.RoleRead, api.RoleWrite)
	lifetime := cmd.Flags().Duration("expires", consoleLifetime, "let the link lapse after a `TIME`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *lifetime <= 0 {
			return errors.New("--expires takes a time above zero, such as 1h")
		}
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		key, err := consoleKey(cmd.Context(), c, role, *lifetime)
		if err != nil {
			return err
		}
		say(cmd.ErrOrStderr(), "Open this link. It signs in whoever has it, until %s.", moment(key.ExpiresAt))
		say(cmd.OutOrStdout(), "%s", console.Link(c.URL(), key.Key))
		return nil
	}
	return cmd
}

func consoleKey(ctx context.Context, c *client.Client, role api.Role, lifetime time.Duration) (api.Key, error) {
	return c.CreateKey(ctx, api.KeyRequest{Name: "console", Role: role, ExpiresIn: int(math.Ceil(lifetime.Seconds()))})
}
