package engine

import (
	"bytes"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// pieceBytes is the size at which answers go on in a new piece, so that a long reply is never copied whole.
const pieceBytes = 64 << 10

// Question asks for answers.
type Question struct {
	memory.Query
	// Afford, if it is not nil, is told of each further piece of the answers and may refuse it, since a few bytes of
	// cue can ask for megabytes. It is called from several goroutines.
	Afford func(bytes int) error
}

// Answers is JSON objects in pieces, each object followed by a comma.
type Answers [][]byte

// answerWriter collects answers.
type answerWriter struct {
	afford  func(bytes int) error
	encoder *jsontext.Encoder
	piece   bytes.Buffer
	pieces  Answers
}

// Most requests have one row, and would spend more on growing a writer than on their answer.
var answerWriters = sync.Pool{New: func() any {
	w := &answerWriter{}
	w.encoder = memory.NewAnswerEncoder(&w.piece)
	return w
}}

func newAnswerWriter(question Question) *answerWriter {
	w := answerWriters.Get().(*answerWriter)
	w.afford = question.Afford
	return w
}

// release is for a writer that has not failed, and whose answers have been taken.
func (w *answerWriter) release() {
	w.afford = nil
	answerWriters.Put(w)
}

func (w *answerWriter) write(recaller memory.Recaller, id string, cue row.Row) error {
	if w.piece.Len() >= pieceBytes {
		if err := w.cut(); err != nil {
			return err
		}
	}
	if err := recaller.Answer(w.encoder, id, cue); err != nil {
		return err
	}
	w.piece.Bytes()[w.piece.Len()-1] = ',' // in place of the encoder's newline
	return nil
}

// cut ends the piece, and says whether there may be more.
func (w *answerWriter) cut() error {
	size := w.piece.Len()
	if size == 0 {
		return nil
	}
	w.pieces = append(w.pieces, bytes.Clone(w.piece.Bytes()))
	if w.piece.Reset(); w.afford == nil {
		return nil
	}
	return w.afford(size)
}

// take returns the answers written since it was last called, and says whether there may be more.
func (w *answerWriter) take() (Answers, error) {
	err := w.cut()
	taken := w.pieces
	w.pieces = nil
	return taken, err
}
