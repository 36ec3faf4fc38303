package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/basindb/basin/api"
)

var bank = Exhibit{
	Name: "demo-bank", About: "bank transactions and their categories",
	Settings: api.Settings{Kind: api.KindRules, Target: "category"},
	Question: Question{
		"Is 4.20 at a filling station fuel? Then try amount=62.",
		[]string{"demo-bank", "payee=Northway Fuel Leeds", "amount=4.20", "--explain"},
	},
	rowsPerLesson: 750, lesson: eachRow(drawTransaction),
}

type transaction struct {
	Payee    string  `json:"payee"`
	Amount   float64 `json:"amount"`
	Method   string  `json:"method"`
	Category string  `json:"category"`
}

// habit is one way of spending. Some payees appear in two, so that only the amount tells the category.
type habit struct {
	weight      int
	payees      []string // invented
	least, most float64
	method      string
	category    string
}

const card = "card"

var habits = []habit{
	{22, []string{"Greenleaf Market", "Daily Basket", "Harvest Foods", "Oak Lane Grocer"}, 8, 140, card, "Groceries"},
	{13, []string{"Copper Kettle Cafe", "Little Bean Coffee", "Corner Bakery"}, 2, 12, card, "Snacks"},
	{6, []string{"Northway Fuel", "Milestone Fuel"}, 2, 11, card, "Snacks"},
	{10, []string{"Northway Fuel", "Milestone Fuel"}, 32, 95, card, "Fuel"},
	{9, []string{"Olive Tree Kitchen", "Saffron House", "Harbour Grill"}, 18, 120, card, "Restaurants"},
	{10, []string{"City Metro", "Swift Cabs"}, 2, 28, card, "Commuting"},
	{4, []string{"Coastline Rail"}, 3, 16, card, "Commuting"},
	{4, []string{"Coastline Rail", "Skylark Air", "Lantern Hotel"}, 70, 480, card, "Travel"},
	{7, []string{"Parcelwise Online", "Thread and Needle", "Paper Moon Books"}, 9, 190, card, "Shopping"},
	{4, []string{"Brightline Energy", "Clearwell Water", "Fibrenet Broadband"}, 28, 160, "direct debit", "Utilities"},
	{4, []string{"Streamhouse", "Tunebox Music", "Peak Gym"}, 6, 35, "direct debit", "Subscriptions"},
	{3, []string{"Elm Street Pharmacy", "Riverside Dental"}, 5, 110, card, "Health"},
	{2, []string{"J Okafor"}, 950, 1050, "transfer", "Rent"},
	{2, []string{"J Okafor", "M Lindqvist"}, 10, 60, "transfer", "Friends"},
}

var towns = []string{"Leeds", "York", "Bristol", "Derby", "Bath", "Exeter"}

func drawTransaction(random *rand.Rand) transaction {
	const misfiled = 0.02 // people make slips
	weight := func(h habit) int { return h.weight }
	h := pick(random, habits, weight)
	t := transaction{
		Payee:    h.payees[random.IntN(len(h.payees))],
		Amount:   math.Round(100*h.least*math.Pow(h.most/h.least, random.Float64())) / 100,
		Method:   h.method,
		Category: h.category,
	}
	if h.method == card { // a card's statement adds the branch
		t.Payee = strings.ToUpper(fmt.Sprintf("%s %04d %s", t.Payee, random.IntN(10_000), towns[random.IntN(len(towns))]))
	}
	if random.Float64() < misfiled {
		t.Category = pick(random, habits, weight).category
	}
	return t
}
