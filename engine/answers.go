package engine

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

const (
	// MaxAnswerBytes bounds the answers of one request, since a few bytes of cue can ask for megabytes.
	MaxAnswerBytes = 128 << 20
	// pieceBytes is the size at which answers go on in a new piece, so that a long reply is never copied whole.
	pieceBytes = 64 << 10
)

// Answers is JSON objects in pieces, each object followed by a comma.
type Answers [][]byte

// answerWriter collects answers.
type answerWriter struct {
	encoder *jsontext.Encoder
	piece   bytes.Buffer
	pieces  Answers
	size    int // of all that it has written
}

func newAnswerWriter() *answerWriter {
	w := &answerWriter{}
	w.encoder = memory.NewAnswerEncoder(&w.piece)
	return w
}

func (w *answerWriter) write(recaller memory.Recaller, id string, cue row.Row) error {
	before := w.piece.Len()
	if err := recaller.Answer(w.encoder, id, cue); err != nil {
		return err
	}
	w.piece.Bytes()[w.piece.Len()-1] = ',' // in place of the encoder's newline
	if w.size += w.piece.Len() - before; w.piece.Len() >= pieceBytes {
		w.cut()
	}
	return nil
}

func (w *answerWriter) cut() {
	if w.piece.Len() > 0 {
		w.pieces = append(w.pieces, bytes.Clone(w.piece.Bytes()))
		w.piece.Reset()
	}
}

// take returns the answers written since it was last called.
func (w *answerWriter) take() Answers {
	w.cut()
	taken := w.pieces
	w.pieces = nil
	return taken
}
