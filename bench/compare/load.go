//go:build linux

package compare

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

// message is what a client writes before it waits, with the number of replies that it then reads. It is spelled out in
// advance, so that clients take little CPU from the server and treat HTTP and Redis's protocol alike.
type message struct {
	data    []byte
	replies int
	read    func(*bufio.Reader) error
}

// load has so many clients, each on a connection of its own, send every message once.
func (p *process) load(clients int, messages []message) cost {
	var conns []net.Conn
	for range clients {
		conn, err := net.Dial("tcp", p.address)
		testbed.Check(p.run, err)
		defer conn.Close()
		testbed.Check(p.run, conn.SetDeadline(time.Now().Add(patience)))
		conns = append(conns, conn)
	}
	return p.time(func() {
		var group errgroup.Group
		var taken atomic.Int64
		for _, conn := range conns {
			group.Go(func() (err error) {
				replies := bufio.NewReader(conn)
				for i := int(taken.Add(1)); i <= len(messages) && err == nil; i = int(taken.Add(1)) {
					err = messages[i-1].exchange(conn, replies)
				}
				return err
			})
		}
		testbed.Check(p.run, group.Wait())
	})
}

func (m message) exchange(conn net.Conn, replies *bufio.Reader) error {
	_, err := conn.Write(m.data)
	for i := 0; i < m.replies && err == nil; i++ {
		err = m.read(replies)
	}
	return err
}

// posts returns an HTTP request for each body of JSON.
func posts(path string, bodies []row.Body) (messages []message) {
	for _, body := range bodies {
		data := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
			path, testbed.Key, len(body.Data), body.Data)
		messages = append(messages, message{data, 1, readHTTP})
	}
	return messages
}

func readHTTP(replies *bufio.Reader) error {
	response, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		problem, _ := io.ReadAll(response.Body) // the status is the error
		return fmt.Errorf("%s: %s", response.Status, problem)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// pipeline returns Redis commands that are sent together.
func pipeline(commands ...[]string) message {
	var data []byte
	for _, command := range commands {
		data = fmt.Appendf(data, "*%d\r\n", len(command))
		for _, word := range command {
			data = fmt.Appendf(data, "$%d\r\n%s\r\n", len(word), word)
		}
	}
	return message{data, len(commands), readRedis}
}

func readRedis(replies *bufio.Reader) error {
	line, err := replies.ReadString('\n')
	if err != nil {
		return err
	}
	size, _ := strconv.Atoi(strings.TrimSpace(line[1:])) // only strings and arrays have one
	switch line[0] {
	case '-':
		return fmt.Errorf("redis: %s", line)
	case '$':
		_, err = replies.Discard(size + len("\r\n"))
	case '*':
		for i := 0; i < size && err == nil; i++ {
			err = readRedis(replies)
		}
	}
	return err
}
