package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/display"
)

func newShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show NAME", Short: "Show a memory and what it has found", Args: cobra.ExactArgs(1), ValidArgsFunction: completeMemory}
	chosen := formatFlag(cmd)
	top := cmd.Flags().Uint16("top", 20, "list `N` attractors, rules, concepts or pathways")
	onlyDigest := cmd.Flags().Bool("digest", false, "print only the hash of the learned state")
	cmd.MarkFlagsMutuallyExclusive("digest", "format")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		out, memory := cmd.OutOrStdout(), c.Memory(args[0])
		if *onlyDigest {
			digest, err := memory.Digest(cmd.Context())
			if err == nil {
				say(out, "%s", digest)
			}
			return err
		}
		m, err := memory.Describe(cmd.Context())
		switch {
		case err != nil:
			return err
		case *chosen == asJSON:
			return display.JSON(out, m)
		case m.State == api.StateDamaged:
			return errors.New(m.Damage)
		}
		say(out, "%q is a %s memory of %s in %s.", m.Name, m.Kind, rowCount(m.Rows), byteCount(m.Size.Bytes))
		say(out, "Settings: %s", spellSettings(m.Settings))
		sayFields(out, "Fields", m.Fields)
		if counts := spellCounts(m.Counts); counts != "" {
			say(out, "Counts: %s", counts)
		}
		say(out, "Last sleep: %s; next: %s", moment(m.LastSleep), moment(m.NextSleep))
		if *top == 0 {
			return nil
		}
		return sayFindings(cmd.Context(), out, c, m, int(*top))
	}
	return cmd
}

// spellSettings lists the settings that are set, but for the kind.
func spellSettings(settings api.Settings) string {
	var values map[string]jsontext.Value
	text, _ := json.Marshal(settings, json.Deterministic(true)) // they came as JSON
	_ = json.Unmarshal(text, &values)
	delete(values, "kind")
	return joined(slices.Sorted(maps.Keys(values)), ", ", func(name string) string { return fmt.Sprintf("%s %s", name, values[name]) })
}

// spellCounts lists the counts that are not zero.
func spellCounts(counts map[string]int) string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(name string) bool { return counts[name] == 0 })
	return joined(names, ", ", func(name string) string {
		return strings.ReplaceAll(name, "_", " ") + " " + humanize.Comma(int64(counts[name]))
	})
}
