// Command anomalies flags unusual requests, and says which field is off. Each request is judged just before it is
// learned, so the memory keeps up with the traffic.
//
//	BASIN_KEY=... go run ./examples/anomalies
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"github.com/basindb/basin/client"
)

// alarm is a rank among learned rows: about one ordinary request in 500 lies above it.
const alarm = 0.998

type request struct {
	ID        string  `json:"id,omitempty"` // echoed in the answer, and not learned
	Kilobytes float64 `json:"kilobytes"`
	Millis    float64 `json:"millis"`
	Queries   float64 `json:"queries"`
}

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
	traffic := basin.Landscape("example-traffic")
	if _, err := traffic.Create(ctx, client.LandscapeSettings{HalfLife: 100_000}); err != nil {
		return err
	}
	if _, err := traffic.Learn(ctx, client.Values(history()...)); err != nil {
		return err
	}

	// Neither the size nor the time of the third is unusual alone.
	latest := client.Values(
		request{"small", 60, 50, 5}, request{"large", 400, 220, 5},
		request{"small but slow", 60, 220, 5}, request{"query storm", 200, 120, 60},
	)
	judged, err := traffic.LearnAndAnswer(ctx, latest, client.Explain())
	if err != nil {
		return err
	}
	for _, answer := range judged.Answers {
		if answer.Novelty != nil && *answer.Novelty > alarm {
			fmt.Printf("%s: unusual, mostly in %s\n", answer.ID, answer.Unusual[0].Field)
		} else {
			fmt.Printf("%s: ordinary\n", answer.ID)
		}
	}
	return nil
}

// history stands in for ordinary traffic, in which a larger reply takes longer.
func history() (requests []request) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		size := 10 + 490*random.Float64()
		requests = append(requests, request{Kilobytes: size, Millis: 20 + size/2 + 5*random.NormFloat64(), Queries: 2 + 6*random.Float64()})
	}
	return requests
}
