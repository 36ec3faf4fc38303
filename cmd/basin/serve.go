package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/consolidate"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/migrations"
	"github.com/basindb/basin/server"
)

const defaultAddress = "127.0.0.1:7411"

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: "Run the server until it is interrupted.\n\nIts admin key is BASIN_KEY. Without that, the first start makes one and saves it as " +
			keyFile + " in the data directory.",
		Args: cobra.NoArgs,
	}
	options := serveOptions{dir: dataFlag(cmd)}
	cmd.Flags().StringVar(&options.address, "listen", defaultAddress, "the address to listen on")
	cmd.Flags().StringVar(&options.certFile, "tls-cert", "", "serve HTTPS with this PEM certificate chain")
	cmd.Flags().StringVar(&options.keyFile, "tls-key", "", "the PEM private key of --tls-cert")
	cmd.Flags().BoolVar(&options.jsonLog, "log-json", false, "log in JSON")
	cmd.Flags().BoolVar(&options.demo, "demo", false, "teach one memory of each kind from generated data, and print what to try")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return serve(cmd, options) }
	return cmd
}

type serveOptions struct {
	dir               *string
	address           string
	certFile, keyFile string
	jsonLog, demo     bool
}

func (o serveOptions) logger(w io.Writer, level slog.Leveler) *slog.Logger {
	if o.jsonLog {
		return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level}))
}

// listen returns the listener, and the URL by which this machine reaches it.
func (o serveOptions) listen(log *slog.Logger) (net.Listener, string, error) {
	var secure *tls.Config
	if o.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(o.certFile, o.keyFile)
		if err != nil {
			return nil, "", fmt.Errorf("reading --tls-cert and --tls-key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	listener, err := net.Listen("tcp", o.address)
	if err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --listen", err)
	}
	address := *listener.Addr().(*net.TCPAddr)
	if secure == nil && !address.IP.IsLoopback() {
		log.Warn("keys and rows will cross the network in the clear; set --tls-cert and --tls-key, or put a proxy with TLS in front")
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if secure != nil {
		return tls.NewListener(listener, secure), "https://" + address.String(), nil
	}
	return listener, "http://" + address.String(), nil
}

func serve(cmd *cobra.Command, options serveOptions) (err error) {
	level := new(slog.LevelVar)
	dir, log := *options.dir, options.logger(cmd.ErrOrStderr(), level)
	paceCollector()
	store, err := migrations.Open(dir, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()

	key, keySource := strings.TrimSpace(os.Getenv("BASIN_KEY")), "BASIN_KEY"
	if key == "" {
		if key, err = savedKey(dir); err != nil {
			return err
		}
		keySource = filepath.Join(dir, keyFile)
	}
	memories, err := engine.Open(store, kinds, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, memories.Close()) }()

	sleeper := consolidate.New(memories, store, log)
	handler, err := server.New(store, memories, sleeper, key, log)
	if err != nil {
		return err
	}
	listener, url, err := options.listen(log)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, urlFile), []byte(url+"\n"), 0o600); err != nil {
		log.Warn("other commands will need --url", "error", err)
	}
	defer os.Remove(filepath.Join(dir, urlFile)) //nolint:errcheck // it may not have been written
	fmt.Fprintf(cmd.OutOrStdout(), "Basin is listening on %s\n  data  %s\n  key   %s\n", url, dir, keySource)

	ctx, stop := context.WithCancel(cmd.Context())
	var schedules sync.WaitGroup
	defer schedules.Wait()
	defer stop()
	schedules.Go(func() { sleeper.Run(ctx) })
	if options.demo {
		schedules.Go(func() {
			if err := (tour{handler, url, dir, key, level}).run(ctx, cmd.OutOrStdout()); err != nil && ctx.Err() == nil {
				log.Error("the demo did not finish", "error", err)
			}
		})
	}
	return handler.Serve(ctx, listener)
}
