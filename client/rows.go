package client

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
)

// Rows is the body of one request: at most 16 MiB. For more, use a [Writer].
type Rows struct {
	data               []byte
	csv                bool
	delimiter, decimal rune
	err                error
}

// Values makes a row of each struct or map, as encoding/json writes it. A nil pointer is a missing value.
func Values[T any](values ...T) Rows {
	if len(values) == 0 {
		return JSON([]byte("[]"))
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for i := range values {
		if err := encoder.Encode(&values[i]); err != nil {
			return Rows{err: fmt.Errorf("row %d: %w", i+1, err)}
		}
	}
	return JSON(text.Bytes())
}

// JSON takes an object, an array of objects, or NDJSON.
func JSON(text []byte) Rows { return Rows{data: text} }

// CSV takes a header and the lines below it. The server works out the dialect.
func CSV(text []byte) Rows { return Rows{data: text, csv: true} }

// WithDialect names the delimiter and the decimal mark of CSV. Either may be zero, to have it worked out.
func (r Rows) WithDialect(delimiter, decimal rune) Rows {
	r.delimiter, r.decimal = delimiter, decimal
	return r
}

// RowsOption changes a call that sends rows.
type RowsOption func(*request)

// Top sets how many candidates each answer lists, from 1 to 100. The default is 3.
func Top(n int) RowsOption { return func(r *request) { r.query.Set("top", strconv.Itoa(n)) } }

// Explain adds the reasons to each answer.
func Explain() RowsOption { return func(r *request) { r.query.Set("explain", "true") } }

// IdempotencyKey names a lesson, so that it is learned once even if another call or process sends it again.
// Without it, each call makes a key of its own.
func IdempotencyKey(key string) RowsOption { return func(r *request) { r.idempotencyKey = key } }

func (r Rows) post(path string, options []RowsOption) request {
	post := request{method: http.MethodPost, path: path, query: url.Values{}, body: r.data, contentType: "application/json", err: r.err}
	if r.csv {
		post.contentType = "text/csv"
	}
	if r.delimiter != 0 {
		post.query.Set("delimiter", string(r.delimiter))
	}
	if r.decimal != 0 {
		post.query.Set("decimal", string(r.decimal))
	}
	for _, option := range options {
		option(&post)
	}
	return post
}
