package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/demo"
	"github.com/basindb/basin/server"
	"github.com/basindb/basin/server/console"
)

// tour is what serve --demo does once the server is up.
type tour struct {
	server        *server.Server
	url, dir, key string
	logLevel      *slog.LevelVar
}

// run teaches the demo's memories, and says what to try.
func (t tour) run(ctx context.Context, out io.Writer) (err error) {
	// The server's own address may have a certificate that is not valid for it, so the demo comes in by another.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- t.server.Serve(ctx, listener) }()
	defer func() {
		stop()
		err = errors.Join(err, <-served)
	}()
	c, err := client.New("http://"+listener.Addr().String(), t.key)
	if err != nil {
		return err
	}

	questions, err := t.teach(ctx, c, out)
	if err != nil {
		return err
	}
	key, err := consoleKey(ctx, c, api.RoleWrite, consoleLifetime)
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, t.invitation(key, questions))
	return err
}

// teach returns the questions that the demo's memories can now answer.
func (t tour) teach(ctx context.Context, c *client.Client, out io.Writer) (questions []demo.Question, err error) {
	defer t.logLevel.Set(t.logLevel.Level())
	t.logLevel.Set(slog.LevelWarn) // a line for each of the demo's sleeps would bury what it prints

	fmt.Fprintln(out, "\nThe demo's memories, from generated data:")
	for _, exhibit := range demo.Exhibits {
		switch err := exhibit.Teach(ctx, c); {
		case errors.Is(err, demo.ErrNotOurs), errors.Is(err, demo.ErrDamaged):
			fmt.Fprintf(out, "  %-12s left alone: %v\n", exhibit.Name, err)
		case err != nil:
			return nil, fmt.Errorf("teaching %s: %w", exhibit.Name, err)
		default:
			fmt.Fprintf(out, "  %-12s %-10s %s\n", exhibit.Name, exhibit.Settings.Kind, exhibit.About)
			questions = append(questions, exhibit.Question)
		}
	}
	return questions, nil
}

func (t tour) invitation(key api.Key, questions []demo.Question) string {
	const commandsShown = 3
	var text strings.Builder
	fmt.Fprintf(&text, "\nOpen the console. The link signs in until %s.\n\n  %s\n", moment(key.ExpiresAt), console.Link(t.url, key.Key))
	if len(questions) > 0 {
		text.WriteString("\nOr ask from another terminal, in this directory.\n")
	}
	for _, q := range questions[:min(commandsShown, len(questions))] {
		fmt.Fprintf(&text, "\n  %s\n    %s\n", q.Text, t.command(key, q))
	}
	return text.String() + "\nCtrl-C stops the server.\n"
}

// command spells a question for a shell that has none of this one's variables.
func (t tour) command(key api.Key, q demo.Question) string {
	var words []string
	if os.Getenv("BASIN_KEY") != "" {
		words = append(words, "BASIN_KEY="+key.Key) // the data directory holds no key then
	}
	words = append(words, program(), "recall")
	for _, arg := range q.Args {
		words = append(words, shellWord(arg))
	}
	if t.dir != defaultDataDir() || os.Getenv("BASIN_DATA") != "" {
		words = append(words, "--data", shellWord(t.dir))
	}
	return strings.Join(words, " ")
}

// program is how the reader runs this binary. One that go run has built lies in a temporary or cache directory.
func program() string {
	built := regexp.MustCompile(`/go-build\d*/.*/exe/|/[0-9a-f]{64}-d/`)
	if built.MatchString(filepath.ToSlash(os.Args[0])) {
		return "go run ./cmd/basin"
	}
	return shellWord(os.Args[0])
}

var plainWord = regexp.MustCompile(`^[\w./:=,+-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
