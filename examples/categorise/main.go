// Command categorise routes support tickets to teams, and gives the reasons.
//
//	BASIN_KEY=... go run ./examples/categorise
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

type ticket struct {
	Subject string `json:"subject"`
	Team    string `json:"team,omitempty"`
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
	tickets := basin.Rules("example-tickets")
	if _, err := tickets.Create(ctx, client.RulesSettings{Target: "team"}); err != nil {
		return err
	}
	// Under an idempotency key, a second run learns nothing twice.
	if _, err := tickets.Learn(ctx, client.Values(history()...), client.IdempotencyKey("history")); err != nil {
		return err
	}

	inbox := []ticket{{Subject: "where is my refund"}, {Subject: "my parcel has not come"}, {Subject: "I forgot my password"}}
	recalled, err := tickets.Recall(ctx, client.Values(inbox...), client.Explain())
	if err != nil {
		return err
	}
	for i, answer := range recalled.Answers {
		best := answer.Candidates[0]
		fmt.Printf("%s: %s (%.0f%%)\n", inbox[i].Subject, best.Label, 100*best.Probability)
		if len(answer.Because) > 0 {
			fmt.Printf("  because %s\n", answer.Because[0].Rule)
		}
	}
	return nil
}

// history stands in for tickets that people have routed.
func history() (tickets []ticket) {
	openings := []string{"problem with my", "question about the", "please check my", "urgent help with"}
	topics := []ticket{
		{"invoice", "billing"}, {"refund", "billing"}, {"parcel", "shipping"},
		{"delivery date", "shipping"}, {"password", "accounts"}, {"email address", "accounts"},
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 600 {
		topic := topics[random.IntN(len(topics))]
		tickets = append(tickets, ticket{openings[random.IntN(len(openings))] + " " + topic.Subject, topic.Team})
	}
	return tickets
}
