package server

import (
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

const (
	defaultSteps, maxSteps = 20, 100_000
	defaultDepth, maxDepth = 2, 5
	maxAttractorName       = 200 // characters
)

// What a kind offers to be given a route.
type (
	attractorMemory interface {
		Attractors(*row.Schema, memory.Page) api.AttractorList
		Attractor(*row.Schema, int) (api.Attractor, error)
		Dents(*row.Schema, memory.Page) api.DentList
		NameCommand(id int, name string) []byte
	}
	ruleMemory interface {
		Rules(*row.Schema, memory.Page) api.RuleList
	}
	conceptMemory interface {
		Concepts(memory.Page) api.ConceptList
		Trees(base string, depth int, page memory.Page) (api.TreeList, error)
	}
	pathwayMemory interface {
		Pathways(*row.Schema) api.Pathways
	}
	wanderer interface {
		Wander(api.Wander) (api.Walk, error)
	}
)

// routeKinds adds the routes that only some kinds of memory have.
func (s *Server) routeKinds(one *echo.Group) {
	one.GET("/attractors", s.on(api.RoleRead, listing(attractorMemory.Attractors)))
	one.GET("/attractors/:id", s.on(api.RoleRead, getAttractor))
	one.PATCH("/attractors/:id", s.on(api.RoleWrite, s.nameAttractor))
	one.GET("/dents", s.on(api.RoleRead, listing(attractorMemory.Dents)))
	one.GET("/rules", s.on(api.RoleRead, listing(ruleMemory.Rules)))
	one.GET("/concepts", s.on(api.RoleRead, listing(func(k conceptMemory, _ *row.Schema, page memory.Page) api.ConceptList { return k.Concepts(page) })))
	one.GET("/trees", s.on(api.RoleRead, listTrees))
	one.GET("/pathways", s.on(api.RoleRead, getPathways))
	one.POST("/wander", s.on(api.RoleRead, s.wander))
}

// look returns what see makes of a memory, if its kind is a K.
func look[K, Reply any](c echo.Context, m *engine.Memory, see func(K, *row.Schema) (Reply, error)) (seen Reply, err error) {
	err = m.View(func(state memory.Memory, schema *row.Schema) (err error) {
		kind, ok := state.(K)
		if !ok {
			return api.Errorf(api.CodeWrongKind, "%q is a %s memory, which has no route %s", m.Name(), m.Kind(), strings.TrimPrefix(c.Path(), "/v1/memories/:name"))
		}
		seen, err = see(kind, schema)
		return err
	})
	return seen, err
}

// show replies with what look returns.
func show[K, Reply any](c echo.Context, m *engine.Memory, see func(K, *row.Schema) (Reply, error)) error {
	seen, err := look(c, m, see)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, seen)
}

func listing[K, List any](list func(K, *row.Schema, memory.Page) List) memoryHandler {
	return func(c echo.Context, m *engine.Memory) error {
		params := paramsOf(c)
		page := params.page()
		if err := params.err(); err != nil {
			return err
		}
		return show(c, m, func(k K, schema *row.Schema) (List, error) { return list(k, schema, page), nil })
	}
}

// attractorOf finds the attractor that the path names.
func attractorOf(c echo.Context) func(attractorMemory, *row.Schema) (api.Attractor, error) {
	return func(k attractorMemory, schema *row.Schema) (api.Attractor, error) {
		id, err := strconv.Atoi(c.Param("id"))
		if err != nil {
			return api.Attractor{}, api.Errorf(api.CodeBadRequest, "an attractor's id is a whole number").In("id")
		}
		return k.Attractor(schema, id)
	}
}

func getAttractor(c echo.Context, m *engine.Memory) error { return show(c, m, attractorOf(c)) }

func (s *Server) nameAttractor(c echo.Context, m *engine.Memory) error {
	change, err := readJSON[api.AttractorChange](s, c, api.CodeBadRequest)
	if err != nil {
		return err
	}
	if change.Name == nil || utf8.RuneCountInString(*change.Name) > maxAttractorName {
		return api.Errorf(api.CodeBadRequest, `send a "name" of at most %d characters; an empty one removes the name`, maxAttractorName).In("name")
	}
	command, err := look(c, m, func(k attractorMemory, schema *row.Schema) ([]byte, error) {
		attractor, err := attractorOf(c)(k, schema)
		return k.NameCommand(attractor.ID, *change.Name), err
	})
	if err != nil {
		return err
	}
	if err := m.Command(command); err != nil {
		return err
	}
	return getAttractor(c, m)
}

func listTrees(c echo.Context, m *engine.Memory) error {
	params := paramsOf(c)
	base, depth, page := params.text("base"), params.number("depth", defaultDepth, 0, maxDepth), params.page()
	if err := params.err(); err != nil {
		return err
	}
	return show(c, m, func(k conceptMemory, _ *row.Schema) (api.TreeList, error) { return k.Trees(base, depth, page) })
}

func getPathways(c echo.Context, m *engine.Memory) error {
	return show(c, m, func(k pathwayMemory, schema *row.Schema) (api.PathwaysReply, error) {
		return api.PathwaysReply{Pathways: k.Pathways(schema)}, nil
	})
}

func (s *Server) wander(c echo.Context, m *engine.Memory) error {
	request, err := readJSON[api.Wander](s, c, api.CodeBadRequest)
	switch {
	case err != nil:
		return err
	case request.Steps < 0 || request.Steps > maxSteps:
		return api.Errorf(api.CodeBadRequest, `"steps" must be from 1 to %d`, maxSteps).In("steps")
	case request.Signs != nil && request.Seed != 0:
		return api.Errorf(api.CodeBadRequest, `send "signs" or "seed", not both`).In("signs")
	case request.Signs != nil && strings.Trim(*request.Signs, "+-") != "":
		return api.Errorf(api.CodeBadRequest, `"signs" may hold only + and -`).In("signs")
	case request.Steps == 0:
		request.Steps = defaultSteps
	}
	return show(c, m, func(k wanderer, _ *row.Schema) (api.Walk, error) { return k.Wander(request) })
}
