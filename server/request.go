package server

import (
	"errors"
	"maps"
	"math"
	"mime"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

const (
	maxSettingsBytes     = 1 << 20
	defaultTop, maxTop   = 3, 100
	defaultPage, maxPage = 100, 2000
)

// params reads a request's query. It keeps the first error, and takes a parameter that nobody asked for as a typing mistake.
type params struct {
	values url.Values
	asked  []string
	first  error
}

func paramsOf(c echo.Context) *params {
	if c.Request().URL.RawQuery == "" {
		return &params{}
	}
	// A semicolon is a likely delimiter, and ParseQuery refuses a bare one.
	values, err := url.ParseQuery(strings.ReplaceAll(c.Request().URL.RawQuery, ";", "%3B"))
	if err != nil {
		return &params{first: api.Errorf(api.CodeBadRequest, "the query is malformed: %v", err)}
	}
	return &params{values: values}
}

func (p *params) fail(name, wanted string) {
	if p.first == nil {
		p.first = api.Errorf(api.CodeBadRequest, "?%s= must be %s", name, wanted).In(name)
	}
}

func (p *params) err() error {
	if len(p.values) == 0 {
		return p.first
	}
	for _, name := range slices.Sorted(maps.Keys(p.values)) {
		if !slices.Contains(p.asked, name) {
			return api.Errorf(api.CodeBadRequest, "this route has no parameter %.40q; it takes %s", name, strings.Join(p.asked, ", "))
		}
	}
	return p.first
}

func (p *params) text(name string) string {
	if len(p.values) == 0 {
		return ""
	}
	p.asked = append(p.asked, name)
	return p.values.Get(name)
}

func (p *params) flag(name string) bool {
	text := p.text(name)
	if text == "" {
		return p.values.Has(name)
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		p.fail(name, "true or false")
	}
	return value
}

func (p *params) number(name string, usual, least, most int) int {
	text := p.text(name)
	if text == "" {
		return usual
	}
	value, err := strconv.Atoi(text)
	if err != nil || value < least || value > most {
		p.fail(name, "a whole number from "+strconv.Itoa(least)+" to "+strconv.Itoa(most))
	}
	return value
}

func (p *params) page() memory.Page {
	return memory.Page{Offset: p.number("offset", 0, 0, math.MaxInt32), Limit: p.number("limit", defaultPage, 1, maxPage)}
}

func (p *params) query() memory.Query {
	return memory.Query{Top: p.number("top", defaultTop, 1, maxTop), Explain: p.flag("explain")}
}

// dialect returns a body, as yet without data, in the format and dialect that the request names.
func (p *params) dialect(contentType string) (body row.Body, err error) {
	switch delimiter := p.text("delimiter"); {
	case delimiter == "tab" || delimiter == `\t`:
		body.Delimiter = '\t'
	case delimiter == "":
	case len(delimiter) == 1 && delimiter[0] < utf8.RuneSelf && !strings.ContainsAny(delimiter, "\"\r\n\x00"):
		body.Delimiter = rune(delimiter[0])
	default:
		p.fail("delimiter", `one ASCII character or "tab"`)
	}
	switch decimal := p.text("decimal"); decimal {
	case ".", ",":
		body.Decimal = rune(decimal[0])
	case "":
	default:
		p.fail("decimal", `"." or ","`)
	}
	switch mediaType, _, _ := mime.ParseMediaType(contentType); mediaType {
	case "application/json", "application/x-ndjson", "application/ndjson", "application/jsonl":
	case "text/csv", "text/tab-separated-values":
		body.Format = row.CSV
	default:
		return body, api.Errorf(api.CodeUnsupportedMediaType, "send the header Content-Type with application/json, application/x-ndjson or text/csv")
	}
	return body, p.err()
}

// readJSON reads a small JSON body strictly, whatever its content type, so that curl -d just works.
func readJSON[T any](s *Server, c echo.Context, code api.Code) (value T, err error) {
	body, err := s.readBody(c, maxSettingsBytes)
	if err != nil {
		return value, err
	}
	if len(body) == 0 {
		body = []byte("{}")
	}
	err = json.Unmarshal(body, &value, json.RejectUnknownMembers(true))
	wrong, isJSON := errors.AsType[*json.SemanticError](err)
	switch {
	case err == nil:
		return value, nil
	case !isJSON || wrong.JSONPointer == "":
		return value, api.Errorf(code, "the body must be one JSON object: %.200s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	name := wrong.JSONPointer.LastToken()
	if errors.Is(err, json.ErrUnknownName) {
		return value, api.Errorf(code, "%.40q is unknown here; /api.yaml lists what this route takes", name).In(name)
	}
	return value, api.Errorf(code, "%.40q has a value of the wrong type; /api.yaml says what it takes", name).In(name)
}
