package row

import (
	"errors"
	"io"
	"runtime"
	"sync/atomic"
)

// leastStretch is the bytes of a body that are worth another core.
const leastStretch = 64 << 10

// place is a point between two rows of a body.
type place struct {
	offset  int
	inArray bool // of JSON
}

// stretch is a part of a large body that another core reads ahead, on the bet that it starts between two rows and that
// no row brings a new field. The body's own reader takes its rows on arriving at its start. If the bet is lost, or
// the stretch has a bad row, that reader goes through it as through any other text, so the result is always the same.
type stretch struct {
	from, to place
	reader   *reader
	unwanted atomic.Bool
	sound    chan bool
}

// readAhead shares out among the other cores what follows the first part of a text.
func (r *reader) readAhead(rows source) (ahead []*stretch) {
	length := rows.length()
	cores := length / leastStretch
	if cores < 2 || len(r.known.Fields) == 0 {
		return nil
	}
	cores = min(cores, runtime.GOMAXPROCS(0))
	for core, from := 1, rows.guess(length/cores); core < cores && from.offset < length; core++ {
		s := &stretch{from: from, to: rows.guess(max(from.offset+1, length*(core+1)/cores)), sound: make(chan bool, 1)}
		s.reader = r.batch.Schema.borrowReader(r.learning)
		s.reader.numerals, s.reader.batch = r.numerals, newBatch(r.batch.Schema, s.to.offset-from.offset)
		s.reader.columns.begin()
		go s.read(rows.fork(s.reader.columns))
		ahead, from = append(ahead, s), s.to
	}
	return ahead
}

func (s *stretch) read(rows source) {
	sound, last := false, s.to.offset == rows.length()
	defer func() {
		_ = recover() // the body's own reader will meet the same fault, on a goroutine that reports it
		s.sound <- sound
	}()
	for rows.resume(s.from); !s.reader.grown && !s.unwanted.Load(); {
		if !last && rows.place().offset >= s.to.offset {
			sound = rows.place() == s.to
			return
		}
		if err := s.reader.addNext(rows); err != nil {
			sound = last && errors.Is(err, io.EOF)
			return
		}
	}
}

// catchUp takes the rows of the stretches at which the reader has arrived, and returns those still ahead of it.
func (r *reader) catchUp(rows source, ahead []*stretch) []*stretch {
	for ; len(ahead) > 0 && (r.grown || rows.place().offset >= ahead[0].from.offset); ahead = ahead[1:] {
		s := ahead[0]
		if s.unwanted.Store(r.grown || rows.place() != s.from); s.unwanted.Load() || !<-s.sound || !r.columns.adopt(s.reader.columns) {
			continue
		}
		r.batch.join(s.reader.batch)
		for _, c := range s.reader.omitted {
			if own, err := r.columns.spelled(c.name); err == nil {
				r.omit(r.columns.use(own))
			}
		}
		r.batch.Schema.returnReader(s.reader, rows.length())
		rows.resume(s.to)
	}
	return ahead
}
