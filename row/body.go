package row

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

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
	Data   []byte // must not change while anything read from it is in use
	Format Format
	// Delimiter and Decimal, both ASCII, settle the dialect of a CSV body. Where they are zero it is worked out.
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
	// record returns that row as it was written.
	record() Record

	// length returns that of the text, and place how far it has been read.
	length() int
	place() place
	// guess returns what looks like the first place from an offset on, or else the end.
	guess(offset int) place
	// fork returns another source of the same text, which must resume before it is read.
	fork(*columns) source
	// resume moves ahead to a place.
	resume(place)
}

const byteOrderMark = "\ufeff"

// Decoded returns text as UTF-8 without a byte-order mark. Text that starts with the mark of UTF-16 is converted.
func Decoded(text *bufio.Reader) io.Reader {
	switch start, _ := text.Peek(len(byteOrderMark)); {
	case string(start) == byteOrderMark:
		_, _ = text.Discard(len(start)) // it has been buffered
	case isUTF16(start):
		return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
	}
	return text
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// open returns the rows of the body.
func (r *reader) open(b Body) (source, error) {
	r.columns.begin()
	data := bytes.TrimPrefix(b.Data, []byte(byteOrderMark))
	if isUTF16(b.Data) {
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot read
	}
	text := unsafe.String(unsafe.SliceData(data), len(data))
	if b.Format == CSV && endsLinesWithCR(text) {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	switch err := checkText(text); {
	case err != nil:
		return nil, err
	case strings.TrimSpace(text) == "":
		return nil, api.Errorf(api.CodeBadRequest, "the body is empty; send rows as JSON, NDJSON or CSV")
	case b.Format == CSV:
		return openCSV(text, b.Delimiter, r.columns)
	}
	r.json.reset(text, r.columns)
	return &r.json, nil
}

// checkText refuses what is not UTF-8, and NUL, which is how UTF-16 without a mark shows.
func checkText(text string) error {
	at, what := strings.IndexByte(text, 0), "holds a NUL byte, as UTF-16 and binary files do"
	if !utf8.ValidString(text) {
		at, what = 0, "is not UTF-8"
		for r, size := utf8.DecodeRuneInString(text); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRuneInString(text[at:]) {
			at += size
		}
	}
	switch {
	case at < 0:
		return nil
	case strings.HasPrefix(text, "PK\x03\x04"):
		what = "is a workbook or a zip archive"
	}
	return onLine(1+strings.Count(text[:at], "\n"), api.Errorf(api.CodeBadRow, "the text %s; save it as UTF-8 (in Excel, as CSV UTF-8)", what))
}

func onLine(line int, p *api.Problem) *api.Problem {
	p.Line = line
	return p
}

// brief quotes the start of a cell for an error message.
func brief(text string) string {
	const shown = 40
	if utf8.RuneCountInString(text) > shown {
		return fmt.Sprintf("%.*q...", shown, text)
	}
	return fmt.Sprintf("%q", text)
}
