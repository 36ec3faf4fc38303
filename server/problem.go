package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/storage"
)

var statusOf = map[api.Code]int{
	api.CodeBadRequest:           http.StatusBadRequest,
	api.CodeBadSettings:          http.StatusBadRequest,
	api.CodeBadRow:               http.StatusBadRequest,
	api.CodeNothingToLearn:       http.StatusBadRequest,
	api.CodeWrongKind:            http.StatusBadRequest,
	api.CodeUnauthorized:         http.StatusUnauthorized,
	api.CodeForbidden:            http.StatusForbidden,
	api.CodeNotFound:             http.StatusNotFound,
	api.CodeMethodNotAllowed:     http.StatusMethodNotAllowed,
	api.CodeTimeout:              http.StatusRequestTimeout,
	api.CodeConflict:             http.StatusConflict,
	api.CodeTooLarge:             http.StatusRequestEntityTooLarge,
	api.CodeUnsupportedMediaType: http.StatusUnsupportedMediaType,
	api.CodeKeyReused:            http.StatusUnprocessableEntity,
	api.CodeOverloaded:           http.StatusTooManyRequests,
	api.CodeInternal:             http.StatusInternalServerError,
	api.CodeDamaged:              http.StatusInternalServerError,
	api.CodeUnavailable:          http.StatusServiceUnavailable,
	api.CodeDiskFull:             http.StatusInsufficientStorage,
}

// problemOf words any error for the caller. The cause of an unforeseen one goes only to the log.
func (s *Server) problemOf(err error, c echo.Context) api.Problem {
	problem, foreseen := errors.AsType[*api.Problem](err)
	switch {
	case foreseen:
	case errors.Is(err, echo.ErrNotFound):
		problem = api.Errorf(api.CodeNotFound, "there is no such route; /api.yaml lists them")
	case errors.Is(err, echo.ErrMethodNotAllowed):
		problem = api.Errorf(api.CodeMethodNotAllowed, "this route takes %s", c.Response().Header().Get(echo.HeaderAllow))
	case errors.Is(err, storage.ErrFull):
		problem = api.Errorf(api.CodeDiskFull, "%v; free some space or delete a memory, and send the request again", err)
	case errors.Is(err, context.Canceled):
		problem = api.Errorf(api.CodeTimeout, "the request was given up")
	default:
		s.log.Error("a request failed", "method", c.Request().Method, "route", c.Path(), "error", err)
		problem = api.Errorf(api.CodeInternal, "the request failed inside the server; its log has the cause")
	}
	reply := *problem
	reply.Status = statusOf[reply.Code]
	reply.Title = http.StatusText(reply.Status)
	if reply.Line > 0 {
		reply.Detail = problem.Error()
	}
	return reply
}

func (s *Server) reportError(err error, c echo.Context) {
	if c.Response().Committed {
		panic(http.ErrAbortHandler) // a broken connection is the only way left to say that the reply is not whole
	}
	problem := s.problemOf(err, c)
	if problem.Code == api.CodeOverloaded {
		c.Response().Header().Set(echo.HeaderRetryAfter, "1")
	}
	// A detail may quote a name from a URL, which can be any bytes.
	text, _ := json.Marshal(problem, jsontext.AllowInvalidUTF8(true))
	refuse(c, problem.Status, append(text, '\n'))
}

func (s *Server) recovering(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		return next(c)
	}
}

func isUnrouted(err error) bool {
	return errors.Is(err, echo.ErrNotFound) || errors.Is(err, echo.ErrMethodNotAllowed)
}
