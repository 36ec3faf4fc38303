package row

import (
	"math/bits"
	"slices"
)

// sorter puts a row's values in order of field, in linear time. Fields are numbered by name, so few rows come in order.
type sorter struct {
	present [MaxFields / 64]uint64
	first   []int32 // by field, where its values start
	places  []int32
	fields  []int32 // of the last row, which the next is likely to repeat
}

// order returns the places of the values, valid until the next call. The values of a field must be adjacent.
func (s *sorter) order(values Row, fields int) []int32 {
	if slices.EqualFunc(values, s.fields, func(v Value, field int32) bool { return v.Field == field }) {
		return s.places
	}
	if s.fields = s.fields[:0]; len(s.first) < fields {
		s.first = make([]int32, fields)
	}
	for i := range values {
		s.fields = append(s.fields, values[i].Field)
		if field := uint(values[i].Field); i == 0 || values[i-1].Field != values[i].Field {
			s.first[field] = int32(i)
			s.present[field/64] |= 1 << (field % 64)
		}
	}
	places := s.places[:0]
	for word := range (fields + 63) / 64 {
		for set := s.present[word]; set != 0; set &= set - 1 {
			field := word*64 + bits.TrailingZeros64(set)
			for at := s.first[field]; int(at) < len(values) && int(values[at].Field) == field; at++ {
				places = append(places, at)
			}
		}
		s.present[word] = 0
	}
	s.places = places
	return places
}
