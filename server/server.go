// Package server is Basin's HTTP interface, as api.yaml describes it. Its handlers only translate: the engine and
// the kinds do the work.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/basindb/basin"
	"github.com/basindb/basin/api"
	"github.com/basindb/basin/consolidate"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/server/console"
	"github.com/basindb/basin/storage"
)

const (
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// stopGrace is how long requests under way may take to finish when the server stops.
	stopGrace = 30 * time.Second
)

// Server answers HTTP requests from an engine.
type Server struct {
	engine  *engine.Engine
	sleeper *consolidate.Sleeper
	keys    *keyring
	log     *slog.Logger
	router  *echo.Echo

	arriving, working pool
}

// New returns a server for the engine of a store. It admits callers who have the admin key, or one made with it.
func New(store *storage.Store, e *engine.Engine, sleeper *consolidate.Sleeper, adminKey string, log *slog.Logger) (*Server, error) {
	keys, err := openKeyring(store, adminKey)
	if err != nil {
		return nil, err
	}
	s := &Server{engine: e, sleeper: sleeper, keys: keys, log: log, router: echo.New()}
	s.arriving.free.Store(arrivingBytes)
	s.working.free.Store(workingBytes)
	metrics := newMetrics(store, e, sleeper)
	s.router.HTTPErrorHandler = s.reportError
	s.router.Use(metrics.counting, s.recovering)

	// These reveal no data, and need no key.
	pages := echo.WrapHandler(console.Handler())
	s.router.GET("/", pages)
	s.router.GET("/console/*", pages)
	s.router.GET("/healthz", func(c echo.Context) error {
		if store.Failure() != nil {
			return api.Errorf(api.CodeUnavailable, "a write to the disk has failed, so only recalls are served; see the log, and restart the server")
		}
		return reply(c, http.StatusOK, api.Health{Status: "ok"})
	})
	s.router.GET("/api.yaml", func(c echo.Context) error { return c.Blob(http.StatusOK, "application/yaml", basin.Spec) })

	s.router.GET("/metrics", s.as(api.RoleRead, metrics.serve))
	s.router.GET("/v1/backup", s.as(api.RoleAdmin, s.backup))
	s.router.GET("/v1/keys", s.as(api.RoleAdmin, s.listKeys))
	s.router.POST("/v1/keys", s.as(api.RoleAdmin, s.createKey))
	s.router.DELETE("/v1/keys/:id", s.as(api.RoleAdmin, s.revokeKey))
	s.router.GET("/v1/memories", s.listMemories)

	one := s.router.Group("/v1/memories/:name")
	one.PUT("", s.as(api.RoleWrite, s.createMemory))
	one.DELETE("", s.as(api.RoleAdmin, s.deleteMemory))
	one.GET("", s.on(api.RoleRead, s.getMemory))
	one.PATCH("", s.on(api.RoleWrite, s.changeMemory))
	one.POST("/learn", s.on(api.RoleWrite, s.learn))
	one.POST("/recall", s.on(api.RoleRead, s.recall))
	one.POST("/sleep", s.on(api.RoleWrite, s.sleep))
	one.GET("/sleeps", s.on(api.RoleRead, s.listSleeps))
	one.GET("/digest", s.on(api.RoleRead, s.digest))
	s.routeKinds(one)
	return s, nil
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(echo.HeaderXContentTypeOptions, "nosniff")
	s.router.ServeHTTP(w, r)
}

// Serve answers on the listener until ctx ends, and then lets the requests under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	var running sync.RWMutex
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if running.TryRLock() {
				defer running.RUnlock()
				s.ServeHTTP(w, r)
			} else {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}),
		// Long bodies and replies move the read and write deadlines on as they progress.
		ReadTimeout: stallTimeout, WriteTimeout: stallTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	defer running.Lock() // even Close does not wait for handlers, and the store is closed next
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
