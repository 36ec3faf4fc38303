// Command states finds the states of a machine in a stream of readings. A state keeps its id and its name while the
// stream goes on and others appear.
//
//	BASIN_KEY=... go run ./examples/states
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"github.com/basindb/basin/client"
)

type reading struct {
	Load float64 `json:"load"`
	Heat float64 `json:"heat"`
}

var idle, busy, overheating = reading{10, 30}, reading{80, 60}, reading{45, 95}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	basin, err := client.New(cmp.Or(os.Getenv("BASIN_URL"), client.DefaultURL), os.Getenv("BASIN_KEY"))
	if err != nil {
		return err
	}
	machine := basin.Landscape("example-machine")
	if _, err := machine.Create(ctx, client.LandscapeSettings{}); err != nil {
		return err
	}
	if err := stream(ctx, machine, "Monday", idle, busy); err != nil {
		return err
	}
	recalled, err := machine.Recall(ctx, client.Values(idle))
	if err != nil {
		return err
	}
	id := recalled.Answers[0].Attractor
	if id == nil {
		return errors.New("the idle reading falls into no state")
	}
	if _, err := machine.NameAttractor(ctx, *id, "idle"); err != nil {
		return err
	}
	return stream(ctx, machine, "Tuesday", idle, busy, overheating)
}

// stream teaches a day's readings one by one, as they would arrive, and prints the states found so far.
func stream(ctx context.Context, machine client.Landscape, day string, states ...reading) error {
	random, writer := rand.New(rand.NewPCG(1, uint64(len(states)))), machine.Writer(ctx)
	for range 3000 {
		state := states[random.IntN(len(states))]
		if err := writer.Write(reading{state.Load + 2*random.NormFloat64(), state.Heat + 2*random.NormFloat64()}); err != nil {
			return err
		}
	}
	if _, err := writer.Flush(); err != nil {
		return err
	}
	for state, err := range machine.Attractors(ctx) {
		if err != nil {
			return err
		}
		fmt.Printf("%s: state %d %q, load %.0f, heat %.0f, %.0f rows\n",
			day, state.ID, state.Name, state.Center["load"].Number, state.Center["heat"].Number, state.Mass)
	}
	return nil
}
