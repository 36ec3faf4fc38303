package demo

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
)

var pump = Exhibit{
	Name: "demo-pump", About: "sensor readings of a pump whose bearing wears out",
	Settings: api.Settings{Kind: api.KindLandscape},
	Question: Question{
		"Which state is the pump in, and what do its other sensors read?",
		[]string{"demo-pump", "rpm=1650", "vibration=7.4"},
	},
	rowsPerLesson: 1500, lesson: pumpLesson, finish: namePumpStates,
}

type reading struct {
	RPM         float64 `json:"rpm"`
	Flow        float64 `json:"flow"`        // m³/h
	Pressure    float64 `json:"pressure"`    // bar
	Temperature float64 `json:"temperature"` // °C
	Vibration   float64 `json:"vibration"`   // mm/s
}

type pumpState struct {
	name        string
	weight      int
	firstLesson int
	typical     reading
	swing       float64 // how far demand moves the readings together
}

var pumpStates = []pumpState{
	{"idle", 18, 0, reading{620, 14, 1.2, 32, 1.3}, 0.8},
	{"cruising", 36, 0, reading{1700, 58, 3.4, 50, 2.3}, 1},
	{"full load", 22, 0, reading{2900, 108, 5.6, 66, 3.2}, 1},
	{"blocked filter", 9, 0, reading{2500, 34, 7.2, 74, 5.6}, 0.8},
	{"worn bearing", 22, 2, reading{1600, 44, 2.7, 79, 7.6}, 0.9},
}

// pumpLesson stays in each state for a spell of readings, as a machine does.
func pumpLesson(random *rand.Rand, lesson, count int) client.Rows {
	const shortestSpell, longestSpell = 5, 30
	var rows []reading
	for len(rows) < count {
		state := pick(random, pumpStates, func(s pumpState) int {
			if lesson < s.firstLesson {
				return 0
			}
			return s.weight
		})
		for range shortestSpell + random.IntN(longestSpell-shortestSpell) {
			rows = append(rows, state.read(random))
		}
	}
	return client.Values(rows[:count]...)
}

func (s pumpState) read(random *rand.Rand) reading {
	demand := s.swing * random.NormFloat64()
	sense := func(typical, perDemand, noise float64) float64 {
		return math.Round(100*max(0, typical+perDemand*demand+noise*random.NormFloat64())) / 100
	}
	return reading{
		RPM:         math.Round(sense(s.typical.RPM, 120, 50)),
		Flow:        sense(s.typical.Flow, 5, 3),
		Pressure:    sense(s.typical.Pressure, 0.24, 0.22),
		Temperature: sense(s.typical.Temperature, 1.4, 3.4),
		Vibration:   sense(s.typical.Vibration, 0.1, 0.45),
	}
}

// namePumpStates does what an engineer would: it names the attractor into which each state's typical reading falls.
func namePumpStates(ctx context.Context, c *client.Client, name string) error {
	landscape := c.Landscape(name)
	for _, state := range pumpStates {
		recalled, err := landscape.Recall(ctx, client.Values(state.typical))
		if err == nil && recalled.Answers[0].Attractor != nil {
			_, err = landscape.NameAttractor(ctx, *recalled.Answers[0].Attractor, state.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
