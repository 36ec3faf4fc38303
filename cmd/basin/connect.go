package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/client"
)

// greetingTimeout is how long a server may take to say that it is up.
const greetingTimeout = 10 * time.Second

// serverFlags adds the flags that connect reads to a command and to those below it.
func serverFlags(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().String("url", "", "the server, also set by BASIN_URL (default: the one on the data directory)")
	cmd.PersistentFlags().String("data", defaultDataDir(), "the server's data directory, also set by BASIN_DATA")
	return cmd
}

// connect returns a client of the server that a command is meant for, once that has answered.
func connect(cmd *cobra.Command) (*client.Client, error) {
	dir := cmd.Flag("data").Value.String()
	own, _ := readLine(filepath.Join(dir, urlFile)) // absent while no server runs on it
	address := cmp.Or(cmd.Flag("url").Value.String(), os.Getenv("BASIN_URL"), own, "http://"+defaultAddress)
	key := strings.TrimSpace(os.Getenv("BASIN_KEY"))
	if key == "" && sameServer(address, own) {
		// Another process may hold the same port at localhost's other address.
		address = own
		key, _ = readLine(filepath.Join(dir, keyFile)) // absent if the server was given BASIN_KEY
	}
	c, err := client.New(address, key)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), greetingTimeout)
	defer cancel()
	err = c.Health(ctx)
	switch network, failed := errors.AsType[*net.OpError](err); {
	case failed && network.Op == "dial":
		return nil, fmt.Errorf("no server answers at %s (%w); start one with basin serve, or name one with --url", c.URL(), network.Err)
	case err != nil:
		return nil, fmt.Errorf("reaching Basin at %s: %w", c.URL(), err)
	case key == "":
		return nil, fmt.Errorf("the server at %s needs a key; set BASIN_KEY, or name the server's data directory with --data", c.URL())
	}
	return c, nil
}

// sameServer says whether an address is a data directory's own URL, or that with localhost for its loopback address.
func sameServer(address, own string) bool {
	ownURL, err := url.Parse(own)
	if address = strings.TrimRight(address, "/"); err != nil || own == "" {
		return false
	}
	return address == own || net.ParseIP(ownURL.Hostname()).IsLoopback() && strings.EqualFold(address, ownURL.Scheme+"://localhost:"+ownURL.Port())
}
