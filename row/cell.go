package row

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

const declareHint = `declare it in the memory's "fields" as "number", or as "ignore" to leave it out`

var errNested = errors.New(`a list of objects or of lists cannot be learned; flatten it, or declare the field as "ignore"`)

// introduce settles by its first value what a new field is, or why it is left out.
func (r *reader) introduce(raw *cell, f *Field) (Omission, error) {
	c := raw.column
	numeric := f.Type == Number || f.Type == Vector
	if numeric && raw.shape == scalar && (c.declared || r.spellsNumberList(raw.text)) && looksLikeList(raw.text) {
		raw.split()
	}
	if numeric {
		f.Width = len(raw.items)
	}
	x, err := r.numerals.parse(raw.text)
	switch {
	case c.declared:
	case err == nil && c.leftOut == "" && isTimestamp(c.key, x):
		return holdsTimes, nil
	case f.Type == Mixed:
		f.Textual = raw.shape == scalar && errors.Is(err, errNotNumber) && !meansMissing(raw.text)
	case f.Type == Code:
	case r.isWordy(raw):
		return holdsText, nil
	case c.leftOut == holdsText && !isBlank(raw):
		if errors.Is(err, errOutOfRange) { // "Infinity" or 12e456 is more text, in a field of text
			return holdsText, nil
		}
		return "", fmt.Errorf("it holds a number here, but its first value was text; correct that value, or %s", declareHint)
	}
	return "", nil
}

func looksLikeList(text string) bool { return text[0] == '[' || strings.Contains(text, "|") }

func (r *reader) spellsNumberList(text string) bool {
	if !looksLikeList(text) {
		return false
	}
	items, found := splitList(text)
	return found == list && !slices.ContainsFunc(items, r.isWord)
}

// isWord says whether text is neither a number, a boolean nor a mark for a missing one.
func (r *reader) isWord(text string) bool {
	text = strings.TrimSpace(text)
	_, err := r.numerals.measure(text)
	return errors.Is(err, errNotNumber) && !meansMissing(text)
}

func (r *reader) isWordy(raw *cell) bool {
	return raw.shape == nested || r.isWord(raw.text) || slices.ContainsFunc(raw.items, r.isWord)
}

func isBlank(raw *cell) bool {
	return meansMissing(raw.text) && !slices.ContainsFunc(raw.items, func(item string) bool { return !meansMissing(item) })
}

// appendValues reads a cell as a value of f.
func (r *reader) appendValues(raw *cell, f *Field) error {
	index := raw.column.index
	if raw.shape == scalar {
		switch f.Type {
		case Number, Intensity, Vector:
			if f.Width == 0 && f.Type != Vector || meansMissing(raw.text) {
				return r.appendMeasure(index, raw.text, f.Type)
			}
		case Mixed:
			return r.appendMixed(raw, f)
		case Category, Code:
			return r.appendText(index, FormText, raw.text)
		case Text:
			return r.appendWords(index, raw.text)
		default:
		}
		raw.split()
	}
	switch {
	case raw.shape == nested && f.Type == Mixed:
		r.ignore(raw.column)
		return nil
	case raw.shape == nested:
		return errNested
	case len(raw.items) > r.maxList():
		return r.tooLong()
	}
	switch f.Type {
	case Number, Vector:
		return r.appendNumbers(raw, f)
	case Bits, Tags, Items, Mixed:
		return r.appendItems(index, raw.items, f.Type)
	case Text:
		return r.appendWords(index, strings.Join(raw.items, " "))
	default:
		return fmt.Errorf(`it holds a list, but its type is %s; send one value, or declare it as "tags"`, f.Type)
	}
}

func (r *reader) maxList() int { return cmp.Or(r.rules.MaxList, MaxListLength) }

func (r *reader) tooLong() error {
	return fmt.Errorf("it is longer than the limit of %d elements or words; split it into several rows", r.maxList())
}

func (r *reader) appendMeasure(index int32, text string, fieldType Type) error {
	x, err := r.numerals.measure(text)
	switch {
	case err == nil && fieldType == Intensity && (x < 0 || x > 1):
		return fmt.Errorf(`%s is not an intensity from 0 to 1; scale it, or declare the field as "ignore"`, brief(text))
	case err == nil:
		r.values = append(r.values, Value{Field: index, Number: x})
	case !meansMissing(text):
		return numberError(text, err)
	}
	return nil
}

func numberError(text string, err error) error {
	if errors.Is(err, errNotNumber) {
		return fmt.Errorf(`%s is not a number, and the field holds numbers; correct it, leave it empty, or declare the field as "ignore" in the memory's "fields"`, brief(text))
	}
	return fmt.Errorf("%s %w", brief(text), err)
}

func (r *reader) appendMixed(raw *cell, f *Field) error {
	x, err := r.numerals.parse(raw.text)
	switch {
	case err == nil:
		r.values = append(r.values, Value{Field: raw.column.index, Number: x})
	case errors.Is(err, errAmbiguous):
		return numberError(raw.text, err)
	case !f.Textual && meansMissing(raw.text):
	case isDate(raw.text):
		r.ignore(raw.column)
	default:
		return r.appendText(raw.column.index, FormText, raw.text)
	}
	return nil
}

func (r *reader) appendText(index int32, form Form, text string) error {
	if len(text) > MaxTextBytes {
		return fmt.Errorf("%s is longer than the limit of %d bytes", brief(text), MaxTextBytes)
	}
	r.values = append(r.values, Value{Field: index, Form: form, Text: text})
	return nil
}

func (r *reader) appendWords(index int32, text string) error {
	full := len(r.values) + r.maxList()
	for word := range Words(text) {
		if len(r.values) == full {
			return r.tooLong()
		}
		if err := r.appendText(index, FormItem, word); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) appendNumbers(raw *cell, f *Field) error {
	from, index := len(r.values), raw.column.index
	switch {
	case isBlank(&cell{items: raw.items}):
		return nil
	case f.Width == 0:
		return errors.New("it holds a list in one row and a single value in another, or a vector is not a list")
	case len(raw.items) != f.Width:
		return fmt.Errorf("it holds %d numbers here and %d in earlier rows", len(raw.items), f.Width)
	}
	for i, item := range raw.items {
		if x, ok := r.numerals.parseDecimal(item); ok {
			r.values = append(r.values, Value{Field: index, Number: x})
			continue
		}
		if err := r.appendMeasure(index, trim(item), Number); err != nil {
			return err
		}
		if len(r.values) == from+i {
			if f.Type == Vector {
				return fmt.Errorf("element %d of the vector is missing; send all of it or none", i+1)
			}
			r.values = append(r.values, Value{Field: index, Form: FormBlank})
		}
	}
	if f.Type == Vector && !slices.ContainsFunc(r.values[from:], func(v Value) bool { return v.Number != 0 }) {
		return errors.New("a vector of zeros has no direction; leave it out")
	}
	return nil
}

func (r *reader) appendItems(index int32, items []string, fieldType Type) error {
	from := len(r.values)
	for _, item := range items {
		if fieldType != Items {
			item = strings.TrimSpace(item)
		}
		if item == "" {
			continue
		}
		if fieldType != Bits {
			if err := r.appendText(index, FormItem, item); err != nil {
				return err
			}
		} else if bit, err := plain.parse(item); err == nil && 0 <= bit && bit <= MaxBit && bit == math.Trunc(bit) {
			r.values = append(r.values, Value{Field: index, Number: bit})
		} else {
			return fmt.Errorf("%s is not a bit number from 0 to %d", brief(item), MaxBit)
		}
	}
	if len(r.values) == from && fieldType != Mixed {
		r.values = append(r.values, Value{Field: index, Form: FormBlank})
	}
	return nil
}
