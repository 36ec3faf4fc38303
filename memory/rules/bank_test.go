package rules

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/basindb/basin/row"
)

// bank generates the rows of a bank statement. Categories and payees both have long tails.
type bank struct {
	*rand.Rand
	payees []payee
	towns  []string
	rows   int
}

type payee struct {
	name, category string
	amount         float64
}

func newBank(categories, payees int) *bank {
	b := &bank{Rand: seeded(3)}
	for range 60 {
		b.towns = append(b.towns, b.word())
	}
	for i := range payees {
		category := i
		if i >= categories || i < 50 {
			category = b.longTailed(categories)
		}
		b.payees = append(b.payees, b.newPayee(fmt.Sprint("category ", category)))
	}
	return b
}

// longTailed draws from Zipf's law.
func (b *bank) longTailed(n int) int { return int(math.Pow(float64(n+1), b.Float64())) - 1 }

func (b *bank) pick(choices ...string) string { return choices[b.IntN(len(choices))] }

func (b *bank) word() (word string) {
	for range 3 {
		word += b.pick(strings.Split("BCDFGHKLMNPRSTVW", "")...) + b.pick("A", "E", "I", "O", "U")
	}
	return word
}

func (b *bank) newPayee(category string) payee {
	name := b.word() + b.pick("", "", " "+b.word()) + b.pick("", "", "", " LTD", " STORE", " ONLINE", " & CO")
	return payee{name, category, math.Exp(3 + b.NormFloat64())}
}

// record is a payment to the payee. Two in a hundred are filed wrongly.
func (b *bank) record(p payee) []string {
	if b.rows++; b.IntN(50) == 0 {
		p.category = b.payees[b.IntN(len(b.payees))].category
	}
	text := b.pick("", "POS ", "VISA DEBIT ", "CARD PAYMENT TO ", fmt.Sprintf("CARD %d ", 4400+b.IntN(3))) + p.name +
		b.pick("", " "+b.pick(b.towns...)) + b.pick("", fmt.Sprintf(" %04d", b.IntN(10000)))
	return []string{
		text, fmt.Sprintf("%.2f", p.amount*math.Exp(b.NormFloat64()/2)),
		fmt.Sprintf("2026-%02d-%02d", 1+b.rows/2000%12, 1+b.rows/80%25), fmt.Sprintf("TX%016X", b.Uint64()), p.category,
	}
}

const bankHeader = "payee,amount,date,reference"

func (b *bank) statement(rows int) table {
	return generate(bankHeader, rows, func(int) []string { return b.record(b.payees[b.longTailed(len(b.payees))]) })
}

// plainVote is the accuracy of letting each word of the payee vote with the squared shares of its past labels.
func plainVote(t table) float64 {
	counts, totals, right := map[string]map[string]float64{}, map[string]float64{}, 0
	for _, record := range t.Records {
		votes, winner := map[string]float64{}, ""
		for word := range row.Words(record[0]) {
			for label, n := range counts[word] {
				share := n / (totals[word] + 0.5)
				votes[label] += share * share
			}
		}
		for label, v := range votes {
			if v > votes[winner] || v == votes[winner] && label < winner {
				winner = label
			}
		}
		if winner == labelOf(record) {
			right++
		}
		for word := range row.Words(record[0]) {
			if totals[word]++; counts[word] == nil {
				counts[word] = map[string]float64{}
			}
			counts[word][labelOf(record)]++
		}
	}
	return float64(right) / float64(len(t.Records))
}

// teach learns that the payee has its category, from some rows among others, and says whether recall then agrees.
func (b *bank) teach(d *driver, p payee, examples int) bool {
	for range examples {
		lessons := b.statement(10)
		lessons.Records[0] = append(b.record(p)[:4], p.category)
		d.Learn(lessons.body())
	}
	return generate(bankHeader, 1, func(int) []string { return append(b.record(p)[:4], p.category) }).score(d) == 1
}

func TestBankStatement(t *testing.T) {
	source := newBank(300, 3000)
	statement, d := source.statement(10_000), newDriver(t, nil)
	vote := plainVote(statement)
	wantAtLeast(t, fmt.Sprintf("accuracy, where a plain vote has %.4f", vote), statement.accuracy(d.Follow(statement.body())), vote)

	const trials = 100
	share := func(holds func(i int) bool) (n float64) {
		for i := range trials {
			if holds(i) {
				n++
			}
		}
		return n / trials
	}
	stranger := func() payee { return source.newPayee(fmt.Sprint("category ", source.IntN(300))) }
	wantAtLeast(t, "new payees right after one example", share(func(int) bool { return source.teach(d, stranger(), 1) }), 0.95)
	wantAtLeast(t, "new payees right after two", share(func(int) bool { return source.teach(d, stranger(), 2) }), 1)
	wantAtLeast(t, "old payees right after two corrections", share(func(i int) bool {
		source.payees[i].category = stranger().category
		return source.teach(d, source.payees[i], 2)
	}), 0.95)
	d.Sleep()
	wantAtLeast(t, "corrections that outlast a sleep", share(func(i int) bool { return source.teach(d, source.payees[i], 0) }), 0.95)
}

func TestBankStatementSortedByCategory(t *testing.T) {
	cues, lessons := newBank(300, 3000).statement(11_000).split(1000)
	var scores [2]float64
	for i, order := range []table{lessons, lessons.sorted()} {
		d := newDriver(t, nil)
		d.Learn(order.body())
		d.Sleep()
		scores[i] = cues.score(d)
	}
	wantAtLeast(t, fmt.Sprintf("accuracy, where shuffled rows give %.4f", scores[0]), scores[1], scores[0]-0.02)
}

func BenchmarkBankStatement(b *testing.B) {
	for _, categories := range []int{300, maxLabels} {
		b.Run(fmt.Sprint(categories), func(b *testing.B) {
			statement := newBank(categories, max(3000, 2*categories)).statement(20_000)
			answers, vote := newDriver(b, nil).Follow(statement.body()), plainVote(statement)
			atLeast(b, "accuracy", statement.accuracy(answers), vote)
			b.ReportMetric(vote, "plain-vote")
			b.ReportMetric(calibrationError(answers, statement), "calibration-error")
			d, before := newDriver(b, nil), heapMiB()
			b.ReportMetric(followRate(b, d, statement.body()), "rows/s")
			atMost(b, "heap-MiB", heapMiB()-before, 64)
			start := cpuSeconds()
			d.Sleep()
			b.ReportMetric(cpuSeconds()-start, "sleep-s")
			b.ReportMetric(float64(d.Memory.Describe().Counts["labels"]), "labels")
			runtime.KeepAlive(statement)
		})
	}
}
