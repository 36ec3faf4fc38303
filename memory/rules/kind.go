// Package rules is a memory that learns to label rows, and says why.
//
// A row becomes plain bits (categories, words, tags) and numbers. Each label's potential on it is the sum of
//   - a floor: a bias, a synapse from each bit and a slope along each number;
//   - the votes of bits that have lately kept to one label, as a payee does;
//   - the synapses of the clusters that fire. A cluster is a conjunction of receptors. It is born when a row
//     surprises the memory, and trimmed to what a window of recent rows bears out.
//
// To read the code, follow a row: reading.go, predict.go, learn.go, birth.go, trim.go, and then nap.go and sleep.go.
package rules

import (
	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// Kind makes rules memories.
var Kind = memory.Kind{
	Name:     api.KindRules,
	Settings: []string{"target"},
	Plan:     plan,
	New:      func(settings api.Settings) memory.Memory { return newMemory(settings) },
}

// maxListedNumbers bounds the summed widths of the fields that are declared as numbers or vectors.
const maxListedNumbers = 4096

func plan(settings api.Settings) (memory.Plan, error) {
	target := row.Fold(settings.Target)
	if target == "" {
		return memory.Plan{}, api.Errorf(api.CodeBadSettings, `a rules memory needs a "target": the name of the field that holds the label`).In("target")
	}
	declared := declare(settings)
	switch declared[target] {
	case row.Category, row.Code, row.Tags, row.Bits:
	default:
		return memory.Plan{}, api.Errorf(api.CodeBadSettings,
			`the target %q cannot be declared as %s; leave it undeclared for one label, or declare it as "code", "tags" or "bits"`,
			settings.Target, declared[target]).In("fields")
	}
	return memory.Plan{Settings: settings, Rules: row.Rules{
		Declared:   declared,
		Undeclared: row.Mixed,
		Required:   target,
		Wanted:     `a value for the target "` + settings.Target + `"`,
		MaxNumbers: maxListedNumbers,
	}}, nil
}

// declare returns the declared types, the target's among them.
func declare(settings api.Settings) map[string]row.Type {
	declared := row.Declare(settings.Fields, row.Number, row.Category, row.Code, row.Text, row.Tags, row.Bits, row.Vector)
	if target := row.Fold(settings.Target); declared[target] == "" {
		declared[target] = row.Category
	}
	return declared
}
