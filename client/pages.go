package client

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"strconv"
)

// A first page is short, since most callers want the strongest few. Later ones are as long as the server allows.
const firstPage, laterPage = 100, 2000

// pages yields the entries of a paged list, fetching as it goes. An error is the last thing that it yields.
func pages[List, Entry any](ctx context.Context, m Memory, route string, filter url.Values, open func(List) ([]Entry, int)) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for offset, limit := 0, firstPage; ; limit = laterPage {
			r := get(m.path(route))
			r.query = url.Values{"offset": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(limit)}}
			maps.Copy(r.query, filter)
			list, err := call[List](ctx, m.client, r)
			if err != nil {
				var none Entry
				yield(none, err)
				return
			}
			entries, total := open(list)
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if offset += len(entries); offset >= total || len(entries) == 0 {
				return
			}
		}
	}
}

// Collect gathers up to limit entries of a list, or all of them if limit is 0.
func Collect[Entry any](list iter.Seq2[Entry, error], limit int) (entries []Entry, err error) {
	for entry, err := range list {
		if err != nil {
			return nil, err
		}
		if entries = append(entries, entry); len(entries) == limit {
			break
		}
	}
	return entries, nil
}
