// Command basin is the server and the command line of Basin, a database that learns.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/internal/display"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := newRoot().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "basin:", display.Lines(explain(err)))
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:     "basin",
		Short:   "Basin is a database that learns",
		Example: "  basin serve &\n  basin learn machines readings.csv\n  basin recall machines heat=71 load=0.9",
		Version: version(), SilenceUsage: true, SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	memories := []*cobra.Command{newLearn(), newRecall(), newList(), newShow(), newCreate(), newChange(), newName(), newSleep(), newWander(), newDelete()}
	for _, cmd := range memories {
		serverFlags(cmd)
	}
	addGroup(root, "Memories:", memories...)
	addGroup(root, "The server:", newServe(), serverFlags(newConsole()), serverFlags(newKeys()), serverFlags(newBackup()), newRestore(), newCheck(), newRepair())
	root.AddCommand(newVersion())
	showUsageOnBadArgs(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// showUsageOnBadArgs makes a command, and those below it, say what arguments it takes when it is given others.
func showUsageOnBadArgs(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return fmt.Errorf("%w\nUsage: %s", err, cmd.UseLine())
			}
			return nil
		}
	}
	for _, below := range cmd.Commands() {
		showUsageOnBadArgs(below)
	}
}
