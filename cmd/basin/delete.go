package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

func newDelete() *cobra.Command {
	cmd := &cobra.Command{Use: "delete NAME", Short: "Delete a memory and all that it has learned", Args: cobra.ExactArgs(1), ValidArgsFunction: completeMemory}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask first")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		m, err := c.Memory(args[0]).Describe(cmd.Context())
		if err == nil && !*yes {
			err = confirm(cmd, fmt.Sprintf("Delete %q, which has learned %s?", args[0], rowCount(m.Rows)))
		}
		if err == nil {
			err = c.Memory(args[0]).Delete(cmd.Context())
		}
		if err == nil {
			say(cmd.OutOrStdout(), "Deleted %q.", args[0])
		}
		return err
	}
	return cmd
}

// confirm returns nil only if someone at a terminal says yes.
func confirm(cmd *cobra.Command, question string) error {
	if !isTerminal(os.Stdin) {
		return errors.New("there is no terminal to ask on; add --yes to delete without asking")
	}
	fmt.Fprint(cmd.ErrOrStderr(), question, " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-cmd.Context().Done():
		fmt.Fprintln(cmd.ErrOrStderr())
	}
	return errors.New("nothing was deleted")
}
