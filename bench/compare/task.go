//go:build linux

package compare

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

// A request holds about a MiB of rows, and at most ten thousand.
const batchBytes, batchRows = 1 << 20, 10_000

// task is a piece of work that Basin and its peers are given in the same words.
type task struct {
	settings api.Settings
	lessons  []row.Body
	cues     []row.Body // with none, each lesson is answered before it is learned
	sleep    bool       // between the lessons and the cues
	top      int        // the candidates in an answer, if more than one
	clusters int        // how many there truly are, for a peer that must be told
}

// answer holds what is judged of any kind's answer. Peers answer in the same form.
type answer struct {
	Attractor *int               `json:"attractor"`
	Novelty   *float64           `json:"novelty"`
	Filled    map[string]float64 `json:"filled"`
	Label     api.Label          `json:"label"`
	Next      []api.NextItem     `json:"next"`
	Surprise  *float64           `json:"surprise"`
}

// outcome is how a task went. Learning includes any sleep.
type outcome struct {
	answers       []answer
	learn, recall cost
}

// batches spells rows as the bodies of requests.
func batches[Row any](rows []Row, spell func([]Row) row.Body) (bodies []row.Body) {
	const sampleRows = 100
	sample := rows[:min(len(rows), sampleRows)]
	size := batchBytes * len(sample) / len(spell(sample).Data)
	for batch := range slices.Chunk(rows, min(max(size, 1), batchRows)) {
		bodies = append(bodies, spell(batch))
	}
	return bodies
}

func csvBatches(header []string, records [][]string) []row.Body {
	return batches(records, func(batch [][]string) row.Body { return dataset.CSV(header, batch) })
}

func jsonBatches[Row any](rows []Row) []row.Body {
	return batches(rows, func(batch []Row) row.Body {
		var text bytes.Buffer
		for _, r := range batch {
			text.Write(append(testbed.Value(r).Data, '\n'))
		}
		return row.Body{Data: text.Bytes()}
	})
}

// perform does a task in a new memory.
func (s server) perform(name string, t task) (o outcome) {
	path, top := s.create(name, t.settings), fmt.Sprint("top=", max(t.top, 1))
	var replies [][]byte
	if t.cues == nil {
		o.learn = s.time(func() { replies = s.post(path+"/learn?answers=true&"+top, t.lessons...) })
	} else {
		o.learn = s.time(func() {
			if s.post(path+"/learn", t.lessons...); t.sleep {
				s.post(path+"/sleep", row.Body{})
			}
		})
		o.recall = s.time(func() { replies = s.post(path+"/recall?"+top, t.cues...) })
	}
	for _, reply := range replies {
		var decoded struct {
			Answers []answer `json:"answers"`
		}
		testbed.Check(s.run, json.Unmarshal(reply, &decoded))
		o.answers = append(o.answers, decoded.Answers...)
	}
	return o
}

// python is the process that runs the peers in bench/peers.
type python struct {
	tasks    io.Writer
	outcomes *jsontext.Decoder
}

func (r *Run) startPython() *python {
	cmd := child(filepath.Join(r.Peers, "bin", "python"), "-B", filepath.Join("..", "peers"))
	cmd.Stderr = os.Stderr
	tasks, err := cmd.StdinPipe()
	testbed.Check(r, err)
	outcomes, err := cmd.StdoutPipe()
	testbed.Check(r, err)
	testbed.Check(r, cmd.Start())
	r.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have failed already
		_ = cmd.Wait()
	})
	return &python{tasks, jsontext.NewDecoder(outcomes)}
}

// ask has a peer do a task.
func (r *Run) ask(peer string, t task) outcome {
	if r.python == nil {
		r.python = r.startPython()
	}
	texts := func(bodies []row.Body) (texts []string) {
		for _, body := range bodies {
			texts = append(texts, string(body.Data))
		}
		return texts
	}
	_, err := r.python.tasks.Write(append(testbed.Value(struct {
		Peer     string       `json:"peer"`
		Settings api.Settings `json:"settings"`
		Lessons  []string     `json:"lessons"`
		Cues     []string     `json:"cues"`
		Top      int          `json:"top"`
		Clusters int          `json:"clusters"`
	}{peer, t.settings, texts(t.lessons), texts(t.cues), t.top, t.clusters}).Data, '\n'))
	testbed.Check(r, err)
	var reply struct {
		Answers []answer `json:"answers"`
		Learn   [2]int64 `json:"learn"`
		Recall  [2]int64 `json:"recall"`
	}
	if err := json.UnmarshalDecode(r.python.outcomes, &reply); err != nil {
		r.Fatalf("%s failed: %v", peer, err)
	}
	spent := func(ns [2]int64) cost { return cost{time.Duration(ns[0]), time.Duration(ns[1])} }
	return outcome{reply.Answers, spent(reply.Learn), spent(reply.Recall)}
}
