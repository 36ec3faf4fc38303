package server

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/basindb/basin/api"
)

const (
	// A body or a reply must move by stepBytes in every stallTimeout: about 3 kB a second.
	stepBytes    = 64 << 10
	stallTimeout = 20 * time.Second
	// A body's buffer is at most so many times what has arrived.
	bodyGrowth = 4
	// transferTimeout bounds how long a whole body or reply may hold its room.
	transferTimeout = 5 * time.Minute
	// A refused body is read and dropped for so long, up to so many bytes.
	drainTimeout = 5 * time.Second
	drainBytes   = 4 * MaxBodyBytes
)

// controller gives access to the connection's deadlines. Setting one fails only where there is no connection, as in a test.
func controller(c echo.Context) *http.ResponseController {
	return http.NewResponseController(c.Response().Writer)
}

// readBody reads a body of up to limit bytes. Its buffer grows with what has arrived, so a caller who only promises
// a large body takes nothing from the others.
func (s *Server) readBody(c echo.Context, limit int) ([]byte, error) {
	request, claim, start := c.Request(), claim{pool: &s.arriving}, time.Now()
	defer claim.shrink(0)
	tooLarge := func() error {
		return api.Errorf(api.CodeTooLarge, "the body is larger than the limit of %d MiB; send it in parts", limit>>20)
	}
	if request.ContentLength > int64(limit) {
		return nil, tooLarge()
	}
	expected := limit
	if request.ContentLength >= 0 {
		expected = int(request.ContentLength)
	}
	var body []byte
	for len(body) <= limit {
		if len(body) == cap(body) {
			size := expected + 1 // one more, to see the end
			for size > max(stepBytes, bodyGrowth*len(body)) {
				size = size/bodyGrowth + 1 // so that the last step is a whole one, and little is copied
			}
			if err := claim.grow(size); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, size), body...)
		}
		if len(body) > 0 { // the first step is within the server's ReadTimeout
			_ = controller(c).SetReadDeadline(time.Now().Add(min(stallTimeout, transferTimeout-time.Since(start))))
		}
		for goal := min(cap(body), len(body)+stepBytes); len(body) < goal; {
			n, err := request.Body.Read(body[len(body):goal])
			switch body = body[:len(body)+n]; {
			case errors.Is(err, io.EOF) && len(body) <= limit:
				return body, nil
			case errors.Is(err, os.ErrDeadlineExceeded):
				return nil, api.Errorf(api.CodeTimeout, "the body came too slowly; nothing was done with it")
			case err != nil && !errors.Is(err, io.EOF):
				return nil, api.Errorf(api.CodeBadRequest, "the body was cut short (%v); nothing was done with it", err)
			}
		}
	}
	return nil, tooLarge()
}

// pacedWriter writes a reply under a deadline that moves with its progress.
type pacedWriter struct {
	c       echo.Context
	allowed int // bytes that the present deadline still covers
}

func (w *pacedWriter) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		if w.allowed == 0 {
			w.allowed = stepBytes
			_ = controller(w.c).SetWriteDeadline(time.Now().Add(stallTimeout))
		}
		var n int
		n, err = w.c.Response().Write(data[written:min(len(data), written+w.allowed)])
		written, w.allowed = written+n, w.allowed-n
	}
	return written, err
}

func lengthOf(pieces [][]byte) (length int) {
	for _, piece := range pieces {
		length += len(piece)
	}
	return length
}

// send writes a reply whose body is the pieces joined.
func send(c echo.Context, status int, contentType string, pieces ...[]byte) error {
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, contentType)
	header.Set(echo.HeaderContentLength, strconv.Itoa(lengthOf(pieces)))
	c.Response().WriteHeader(status)
	start, paced := time.Now(), pacedWriter{c: c}
	for _, piece := range pieces {
		if time.Since(start) > transferTimeout {
			return os.ErrDeadlineExceeded
		}
		if _, err := paced.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

// noContent is the reply to a delete, which may have waited for its turn past the first deadline.
func noContent(c echo.Context) error {
	_ = controller(c).SetWriteDeadline(time.Now().Add(stallTimeout))
	return c.NoContent(http.StatusNoContent)
}

func reply[T any](c echo.Context, status int, value T) error {
	text, err := json.Marshal(&value, json.Deterministic(true))
	if err != nil {
		return err
	}
	return send(c, status, echo.MIMEApplicationJSON, append(text, '\n'))
}

// refuse sends a problem at once, and then takes what is left of the body. Many clients read no reply until they
// have sent it all, and would otherwise see only a broken connection.
func refuse(c echo.Context, status int, problem []byte) {
	connection := controller(c)
	_ = connection.EnableFullDuplex()
	if send(c, status, "application/problem+json", problem) != nil || connection.Flush() != nil {
		return
	}
	_ = connection.SetReadDeadline(time.Now().Add(drainTimeout))
	if _, err := io.CopyN(io.Discard, c.Request().Body, drainBytes); !errors.Is(err, io.EOF) {
		panic(http.ErrAbortHandler) // the rest of the body must not be taken for a request
	}
}
