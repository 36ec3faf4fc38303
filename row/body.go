package row

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/basindb/basin/api"
)

// Format is the syntax of a body.
type Format uint8

// The formats. JSON covers NDJSON too: any run of objects, or of arrays of objects.
const (
	JSON Format = iota
	CSV
)

// Body is the rows of one request, as they were sent.
type Body struct {
	Data   []byte
	Format Format
	// Delimiter and Decimal settle the dialect of a CSV body. Where they are zero it is worked out.
	Delimiter, Decimal rune
}

// cell is one named value of a row before it is typed. Scalars are all text, so that the formats agree.
type cell struct {
	column *column
	text   string   // trimmed, and never empty
	items  []string // of a list, in which null is empty
	shape  shape
}

type shape uint8

const (
	scalar shape = iota
	list
	nested // a list that holds objects or lists
)

// split turns a list that was written as text into a list.
func (c *cell) split() {
	c.items, c.shape = splitList(c.text)
	c.text = ""
}

// source yields the rows of a body.
type source interface {
	// next returns the cells of the next row, valid until the next call, or io.EOF.
	next() ([]cell, error)
	// line returns the line on which the row last asked for begins.
	line() int
}

// open returns the rows of the body and the way to read its numbers.
func (b Body) open(columns *columns) (source, numerals, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), b.Data)
	if err != nil {
		return nil, 0, api.Errorf(api.CodeBadRow, "the body is not valid text (%v); save it as UTF-8", err)
	}
	if at := firstNonText(text); at >= 0 {
		return nil, 0, onLine(lineAt(text, at), api.Errorf(api.CodeBadRow, "the body is not UTF-8 text; save it as UTF-8 (in Excel, as CSV UTF-8)"))
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, 0, api.Errorf(api.CodeBadRequest, "the body is empty; send rows as JSON, NDJSON or CSV")
	}
	if b.Format == CSV {
		return openCSV(text, b.Delimiter, b.Decimal, columns)
	}
	return openJSON(text, columns), plain, nil
}

// firstNonText returns the offset of the first byte that is NUL or no part of valid UTF-8, or -1.
func firstNonText(text []byte) int {
	if utf8.Valid(text) {
		return bytes.IndexByte(text, 0)
	}
	return bytes.IndexRune(text, utf8.RuneError)
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte{'\n'}) }

func onLine(line int, p *api.Problem) *api.Problem {
	p.Line = line
	return p
}

// noRows is the source of a body that has only a header, or not even that.
type noRows struct{}

func (noRows) next() ([]cell, error) { return nil, io.EOF }
func (noRows) line() int             { return 1 }

// brief quotes the start of a cell for an error message.
func brief(text string) string {
	const shown = 40
	if utf8.RuneCountInString(text) > shown {
		return fmt.Sprintf("%.*q...", shown, text)
	}
	return fmt.Sprintf("%q", text)
}
