package demo

import (
	"math/rand/v2"
	"strings"

	"github.com/basindb/basin/api"
)

var clicks = Exhibit{
	Name: "demo-clicks", About: "visitors' paths through a shop",
	Settings: api.Settings{Kind: api.KindConcepts},
	Question: Question{
		"Where does a visitor go from the cart? Then try search in place of newsletter.",
		[]string{"demo-clicks", "items=newsletter|product|cart"},
	},
	rowsPerLesson: 1000, lesson: eachRow(drawVisit),
}

// errand is a reason to visit, and the pages that it takes. A page that ends in "?" is seen on half of the visits.
// What follows the cart depends on where the visitor came from, two pages or more before.
type errand struct {
	weight int
	pages  string
}

var errands = []errand{
	{24, "home? search product reviews? cart checkout payment thanks"},
	{16, "newsletter product cart coupon checkout payment thanks"},
	{14, "home category product size-guide? product wishlist?"},
	{10, "home search product search product reviews?"},
	{9, "home? sign-in orders tracking"},
	{6, "home? sign-in orders returns print-label"},
	{7, "advert product cart shipping-costs"},
	{5, "home help contact chat?"},
	{4, "blog category? product"},
	{3, "sign-in forgot-password reset-password sign-in account"},
	{2, "home? search product cart checkout payment card-declined payment thanks"},
}

var detours = []string{"home", "search", "help", "category", "account"}

func drawVisit(random *rand.Rand) (visit basket) {
	const strays, leaves = 0.02, 0.03 // the chances after each page
	for page := range strings.FieldsSeq(pick(random, errands, func(e errand) int { return e.weight }).pages) {
		page, optional := strings.CutSuffix(page, "?")
		if optional && random.IntN(2) == 0 {
			continue
		}
		visit.Items = append(visit.Items, page)
		if chance := random.Float64(); chance < leaves {
			break
		} else if chance < leaves+strays {
			visit.Items = append(visit.Items, detours[random.IntN(len(detours))])
		}
	}
	return visit
}
