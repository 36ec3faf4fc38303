package server

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/consolidate"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/memory"
)

func (s *Server) describe(m *engine.Memory) api.Memory {
	described := m.Describe()
	described.LastSleep, described.NextSleep = s.sleeper.Times(m)
	return described
}

func (s *Server) listMemories(c echo.Context) error {
	key, err := s.caller(c)
	if err != nil {
		return err
	}
	var list api.MemoryList
	for _, m := range s.engine.Memories() {
		if strings.HasPrefix(m.Name(), key.Prefix) {
			list.Memories = append(list.Memories, s.describe(m))
		}
	}
	return reply(c, http.StatusOK, list)
}

func (s *Server) createMemory(c echo.Context) error {
	settings, err := readJSON[api.Settings](s, c, api.CodeBadSettings)
	if err != nil {
		return err
	}
	if err := consolidate.CheckSchedule(settings.Sleep); err != nil {
		return err
	}
	m, created, err := s.engine.Create(c.Param("name"), settings)
	if err != nil {
		return err
	}
	if created {
		return reply(c, http.StatusCreated, s.describe(m))
	}
	return s.getMemory(c, m)
}

func (s *Server) getMemory(c echo.Context, m *engine.Memory) error {
	return reply(c, http.StatusOK, s.describe(m))
}

func (s *Server) changeMemory(c echo.Context, m *engine.Memory) error {
	change, err := readJSON[api.SettingsChange](s, c, api.CodeBadSettings)
	if err != nil {
		return err
	}
	if err := consolidate.CheckSchedule(change.Sleep); err != nil {
		return err
	}
	if err := m.Change(change); err != nil {
		return err
	}
	return s.getMemory(c, m)
}

func (s *Server) deleteMemory(c echo.Context) error {
	if err := s.engine.Delete(c.Param("name")); err != nil {
		return err
	}
	return noContent(c)
}

func (s *Server) digest(c echo.Context, m *engine.Memory) error {
	digest, err := m.Digest()
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, api.Digest{Digest: digest})
}

func (s *Server) sleep(c echo.Context, m *engine.Memory) error {
	report, err := s.sleeper.Sleep(c.Request().Context(), m)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, report)
}

func (s *Server) listSleeps(c echo.Context, m *engine.Memory) error {
	params := paramsOf(c)
	page := params.page()
	if err := params.err(); err != nil {
		return err
	}
	reports := s.sleeper.Reports(m)
	return reply(c, http.StatusOK, api.SleepList{Sleeps: memory.Cut(reports, page), Total: len(reports)})
}

func (s *Server) backup(c echo.Context) error {
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEOctetStream)
	return s.engine.Backup(&pacedWriter{c: c})
}
