package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/feed"
)

// inFlags rewords the advice that the server gives in terms of HTTP.
var inFlags = strings.NewReplacer(
	"?decimal=. or ?decimal=,", `--decimal "." or --decimal ","`,
	"?delimiter=", "--delimiter",
	` in the memory's "fields"`, "",
	"create it with PUT /v1/memories/{name}", "basin list shows those that exist",
	"change it with PATCH", "see basin change",
	`a rules memory needs a "target"`, "a rules memory needs --target",
)

// explain words an error for someone at a shell.
func explain(err error) string {
	problem, ok := errors.AsType[*api.Problem](err)
	if !ok {
		return err.Error()
	}
	advice := inFlags.Replace(problem.Detail)
	switch {
	case problem.Code == api.CodeUnauthorized:
		advice = "the server does not accept the key; set BASIN_KEY to one that it knows"
	case problem.Code == api.CodeBadRow && strings.Contains(advice, "declare"):
		advice += " (to declare a field, use --field NAME=TYPE with learn or change)"
	}
	return strings.Replace(err.Error(), problem.Detail, advice, 1)
}

func codeOf(err error) api.Code {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		return problem.Code
	}
	return ""
}

// inSource says in which input an error arose.
func inSource(source *feed.Source, err error) error {
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	}
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Line > 0 {
		return fmt.Errorf("%s, %w", source.Name, err)
	}
	return fmt.Errorf("%s: %w", source.Name, err)
}
