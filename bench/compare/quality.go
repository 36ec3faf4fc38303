//go:build linux

package compare

import (
	"cmp"
	"fmt"
	"os"
	"slices"
)

// scores are the results of a suite: Basin's first, and then those of its peers, if they are installed.
type scores []entrant

type entrant struct {
	name    string
	results []result
}

// result is one figure of one set, with the rate on that set.
type result struct {
	set string
	figure
	rate rate
}

// means returns the mean of each metric, and of the rates, over the sets that have that metric.
func (e entrant) means() (means []result) {
	values, rates := map[string][]float64{}, map[string][]rate{}
	for _, r := range e.results {
		if values[r.metric] == nil {
			means = append(means, r)
		}
		values[r.metric], rates[r.metric] = append(values[r.metric], r.value), append(rates[r.metric], r.rate)
	}
	for i, r := range means {
		means[i] = result{"**mean**", figure{r.metric, mean(values[r.metric])}, geometricMean(rates[r.metric])}
	}
	return means
}

// rate returns the mean over the sets of the suite's main metric, so that one set of another sort cannot decide it.
func (e entrant) rate() rate { return e.means()[0].rate }

func haveSets() bool { return os.Getenv("BASIN_SETS") != "" }

// score runs a suite, unless it has been run already.
func (r *Run) score(s suite) scores {
	if known, ok := r.scored[s.name]; ok {
		return known
	}
	trials := s.trials(r)
	if r.Quick {
		trials = []trial{slices.MinFunc(trials, func(a, b trial) int { return cmp.Compare(a.rows, b.rows) })}
	}
	enter := func(name string, perform func(trial) outcome) entrant {
		var results []result
		for _, t := range trials {
			o := perform(t)
			if len(o.answers) != t.answers {
				r.Fatalf("%s gave %d answers to %d rows of %s", name, len(o.answers), t.answers, t.set)
			}
			spent := o.learn
			if !s.learnOnly {
				spent = spent.plus(o.recall)
			}
			for _, f := range t.judge(o.answers) {
				results = append(results, result{t.set, f, spent.rate(t.rows)})
			}
		}
		return entrant{name, results}
	}
	basin := r.serve(r.TempDir())
	all := scores{enter("Basin", func(t trial) outcome { return basin.perform(t.set, t.task) })}
	basin.discard()
	if r.Peers != "" {
		for _, peer := range s.peers {
			all = append(all, enter(peer, func(t trial) outcome { return r.ask(peer, t.task) }))
		}
	}
	if r.scored == nil {
		r.scored = map[string]scores{}
	}
	r.scored[s.name] = all
	return all
}

// Quality scores Basin and its peers on the public sets.
func (r *Run) Quality() {
	if !haveSets() {
		r.heading("## Quality", "Left out: BASIN_SETS names no folder of public sets.")
		return
	}
	r.heading("## Quality", "Default settings. Rates are rows a CPU second, and their mean is geometric. "+
		"Basin's include HTTP, parsing, the journal and the reply.")
	for _, s := range suites {
		if r.Only.MatchString(s.name) {
			r.printScores(s, r.score(s))
		}
	}
}

func (r *Run) printScores(s suite, all scores) {
	r.heading("### "+s.name, s.about)
	header, table := []string{"set", "metric"}, [][]string{}
	for _, e := range all {
		header = append(header, e.name, "rate")
		for i, result := range slices.Concat(e.results, e.means()) {
			if i == len(table) {
				table = append(table, []string{result.set, result.metric})
			}
			table[i] = append(table[i], fmt.Sprintf("%.4f", result.value), round(result.rate.cpu))
		}
	}
	r.columns(header...)
	for _, line := range table {
		r.line(line...)
	}
}
