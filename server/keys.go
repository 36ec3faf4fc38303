package server

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
)

const (
	maxKeyName = 200                      // characters
	maxKeyLife = 100 * 365 * 24 * 60 * 60 // seconds; well within a time.Duration
)

// roles are in order: each may do all that those before it may.
var roles = []api.Role{api.RoleRead, api.RoleWrite, api.RoleAdmin}

// caller returns the key that a request bears.
func (s *Server) caller(c echo.Context) (api.Key, error) {
	scheme, secret, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
	if key, ok := s.keys.find(strings.TrimSpace(secret)); ok && strings.EqualFold(scheme, "Bearer") {
		return key, nil
	}
	c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
	return api.Key{}, api.Errorf(api.CodeUnauthorized,
		`send the header "Authorization: Bearer KEY" with a valid key, such as the server's BASIN_KEY or the file admin.key in its data directory`)
}

// as admits callers who have at least the role. A key with a prefix passes only on the routes of a memory so named.
func (s *Server) as(role api.Role, next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		switch key, err := s.caller(c); {
		case err != nil:
			return err
		case slices.Index(roles, key.Role) < slices.Index(roles, role):
			return api.Errorf(api.CodeForbidden, "this needs a key with the role %s, and this key's is %s", role, key.Role)
		case !strings.HasPrefix(c.Param("name"), key.Prefix):
			return api.Errorf(api.CodeForbidden, "this key reaches only the memories whose names start with %q", key.Prefix)
		}
		return next(c)
	}
}

// memoryHandler serves a route below /v1/memories/{name}.
type memoryHandler func(echo.Context, *engine.Memory) error

// on is as for a route whose memory must exist.
func (s *Server) on(role api.Role, handle memoryHandler) echo.HandlerFunc {
	return s.as(role, func(c echo.Context) error {
		m, err := s.engine.Memory(c.Param("name"))
		if err != nil {
			return err
		}
		return handle(c, m)
	})
}

func (s *Server) listKeys(c echo.Context) error {
	return reply(c, http.StatusOK, api.KeyList{Keys: s.keys.list()})
}

func (s *Server) createKey(c echo.Context) error {
	request, err := readJSON[api.KeyRequest](s, c, api.CodeBadRequest)
	switch {
	case err != nil:
		return err
	case !request.Role.Valid():
		return api.Errorf(api.CodeBadRequest, `"role" must be read, write or admin`).In("role")
	case utf8.RuneCountInString(request.Name) > maxKeyName:
		return api.Errorf(api.CodeBadRequest, `"name" has at most %d characters`, maxKeyName).In("name")
	case request.Prefix != "" && !engine.ValidName(request.Prefix):
		return api.Errorf(api.CodeBadRequest, `"prefix" must be the start of a memory's name, without wildcards`).In("prefix")
	case request.ExpiresIn < 0 || int64(request.ExpiresIn) > maxKeyLife:
		return api.Errorf(api.CodeBadRequest, `"expires_in" must be a number of seconds, up to a hundred years`).In("expires_in")
	}
	key, err := s.keys.add(request)
	if err != nil {
		return err
	}
	s.log.Info("made a key", "id", key.ID, "role", key.Role, "prefix", key.Prefix)
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return reply(c, http.StatusCreated, key)
}

func (s *Server) revokeKey(c echo.Context) error {
	if err := s.keys.revoke(c.Param("id")); err != nil {
		return err
	}
	s.log.Info("revoked a key", "id", c.Param("id"))
	return noContent(c)
}
