// Package feed turns a file or a pipe into requests of rows, in bounded RAM. Package row does the reading; this one
// finds out what the input is, checks it ahead of time, and regroups it.
package feed

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/basindb/basin/row"
)

const (
	// partBytes is about the size of a request: its commit costs little beside its rows, and an interrupt waits for little.
	partBytes = 1 << 20
	// pipeBytes is what a pipe holds.
	pipeBytes = 64 << 10
	// linger is how long rows from a pipe wait for others to join them.
	linger = 100 * time.Millisecond
)

// Source is a file, which can be read many times, or a stream, which can be read once.
type Source struct {
	Name string

	file    *os.File
	section *io.SectionReader // of a file, as long as it was when opened, so that every pass sees the same rows
	read    atomic.Int64
}

// Open opens a path, or standard input if that is "-".
func Open(path string) (source *Source, err error) {
	source = &Source{Name: "standard input", file: os.Stdin}
	if path != "-" {
		if source.file, err = os.Open(path); err != nil {
			return nil, err
		}
		source.Name = path
	}
	info, err := source.file.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a directory; name a file in it", path)
	}
	if err != nil {
		_ = source.Close()
		return nil, err
	}
	if from, err := source.file.Seek(0, io.SeekCurrent); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		source.section = io.NewSectionReader(source.file, from, info.Size()-from)
	}
	return source, nil
}

// Close closes the file.
func (s *Source) Close() error { return s.file.Close() }

// IsFile says whether the source can be read more than once.
func (s *Source) IsFile() bool { return s.section != nil }

// Progress returns how many of a file's bytes the current pass has read, and how many there are.
func (s *Source) Progress() (read, size int64) { return s.read.Load(), s.section.Size() }

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (r countingReader) Read(data []byte) (int, error) {
	n, err := r.Reader.Read(data)
	r.count.Add(int64(n))
	return n, err
}

// text starts a pass, and returns the input as UTF-8.
func (s *Source) text() (io.Reader, error) {
	var raw io.Reader = s.file
	if s.IsFile() {
		s.read.Store(0)
		raw = countingReader{io.NewSectionReader(s.section, 0, s.section.Size()), &s.read}
	}
	buffered := bufio.NewReaderSize(raw, pipeBytes)
	const gzipMagic = "\x1f\x8b"
	if start, _ := buffered.Peek(len(gzipMagic)); string(start) == gzipMagic {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		buffered = bufio.NewReaderSize(unzipped, pipeBytes)
	}
	return row.Decoded(buffered), nil
}

// block is the next stretch of the input, valid until the one after it is asked for.
type block struct {
	text []byte
	last bool
}

// blocks yields the input in full blocks, or from a stream whatever has come.
func (s *Source) blocks(ctx context.Context) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		text, err := s.text()
		fill := func(buffer []byte) ([]byte, error) { return fillFrom(text, buffer) }
		if err == nil && !s.IsFile() {
			fill = arrivals(ctx, text)
		}
		for buffer := make([]byte, 0, partBytes); err == nil; {
			buffer, err = fill(buffer[:0])
			if last := err == io.EOF; err == nil || last { //nolint:errorlint // a reader does not wrap it
				if err = ctx.Err(); err == nil && (!yield(block{buffer, last}, nil) || last) {
					return
				}
			}
		}
		yield(block{}, cmp.Or(ctx.Err(), fmt.Errorf("reading it: %w", err)))
	}
}

// fillFrom differs from io.ReadFull in that it tells the end of the input from a gzip stream that was cut short.
func fillFrom(r io.Reader, buffer []byte) (_ []byte, err error) {
	for err == nil && len(buffer) < cap(buffer) {
		var n int
		n, err = r.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
	}
	return buffer, err
}

// arrivals reads a stream in the background. The function it returns waits for text, and then a little for more.
func arrivals(ctx context.Context, r io.Reader) func([]byte) ([]byte, error) {
	type arrival struct {
		text []byte
		err  error
	}
	queue := make(chan arrival, partBytes/pipeBytes)
	go func() {
		buffer := make([]byte, pipeBytes)
		for err := error(nil); err == nil; {
			var n int
			n, err = r.Read(buffer)
			select {
			case queue <- arrival{bytes.Clone(buffer[:n]), err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return func(buffer []byte) ([]byte, error) {
		var due <-chan time.Time
		for len(buffer) <= partBytes-pipeBytes {
			select {
			case next := <-queue:
				if buffer = append(buffer, next.text...); next.err != nil {
					return buffer, next.err
				}
				if due == nil {
					due = time.After(linger)
				}
			case <-due:
				return buffer, nil
			case <-ctx.Done():
				return buffer, ctx.Err()
			}
		}
		return buffer, nil
	}
}

// Ahead runs a sequence on a goroutine of its own, with up to n elements waiting. It ends with ctx even while the
// sequence is blocked in a read.
func Ahead[T any](ctx context.Context, sequence iter.Seq2[T, error], n int) iter.Seq2[T, error] {
	type element struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		queue := make(chan element, n)
		go func() {
			defer close(queue)
			for value, err := range sequence {
				select {
				case queue <- element{value, err}:
				case <-ctx.Done():
					return
				}
			}
		}()
		for {
			var next element
			more := true
			select {
			case next, more = <-queue:
			case <-ctx.Done():
			}
			if ctx.Err() != nil {
				next = element{err: ctx.Err()}
			} else if !more {
				return
			}
			if !yield(next.value, next.err) || next.err != nil {
				return
			}
		}
	}
}
