package grouping

import (
	_ "embed"

	"github.com/go-json-experiment/json"
)

// traits is how many patterns of evidence the judge knows.
const traits = 24

// A trait is a pattern of evidence. As far as it is present, it speaks for or against one well.
type trait struct {
	Clues     evidence
	Threshold float64
	Vote      float64
}

// judge is a network with one hidden layer.
type judge struct {
	Traits [traits]trait
	Prior  float64
}

func (t *trait) presence(e *evidence) float64 {
	sum := -t.Threshold
	for i := range e {
		sum += float64(t.Clues[i] * e[i])
	}
	return max(sum, 0)
}

// verdict returns the log odds that two parts are one well.
func (j *judge) verdict(e *evidence) float64 {
	odds := j.Prior
	for i := range j.Traits {
		odds += float64(j.Traits[i].Vote * j.Traits[i].presence(e))
	}
	return odds
}

//go:embed judge.json
var fittedJSON []byte

var fitted = func() (j judge) {
	if err := json.Unmarshal(fittedJSON, &j); err != nil {
		panic(err)
	}
	return j
}()
