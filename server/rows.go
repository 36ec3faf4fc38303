package server

import (
	"bytes"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/row"
)

const maxKeyBytes = 255

func (s *Server) learn(c echo.Context, m *engine.Memory) error {
	params := paramsOf(c)
	key, query, answering := c.Request().Header.Get("Idempotency-Key"), params.query(), params.flag("answers")
	if len(key) > maxKeyBytes {
		return api.Errorf(api.CodeBadRequest, "an Idempotency-Key has at most %d bytes", maxKeyBytes)
	}
	return s.withRows(c, params, func(body row.Body, room *room) ([][]byte, error) {
		lesson := engine.Lesson{Body: body, Key: key}
		if answering {
			// Once the rows are on disk it is too late to refuse, so room for the usual answers is taken now.
			if err := room.expect(usualAnswers * len(body.Data)); err != nil {
				return nil, err
			}
			lesson.Question = &engine.Question{Query: query, Afford: room.afford}
		}
		learned, answers, err := m.Learn(lesson)
		if err != nil {
			return nil, err
		}
		if answering && !learned.Replayed {
			learned.Answers = answersSlot
		}
		return withAnswers(&learned, answers)
	})
}

func (s *Server) recall(c echo.Context, m *engine.Memory) error {
	params := paramsOf(c)
	query := params.query()
	return s.withRows(c, params, func(body row.Body, room *room) ([][]byte, error) {
		answers, unknown, err := m.Recall(c.Request().Context(), body, engine.Question{Query: query, Afford: room.afford})
		if err != nil {
			return nil, err
		}
		return withAnswers(&api.Recalled{Kind: m.Kind(), Unknown: unknown, Answers: answersSlot}, answers)
	})
}

// withRows reads a body of rows, lets work turn it into the pieces of a reply, and sends those, all within the
// server's bounds on RAM.
func (s *Server) withRows(c echo.Context, params *params, work func(row.Body, *room) ([][]byte, error)) error {
	body, err := params.dialect(c.Request().Header.Get(echo.HeaderContentType))
	if err != nil {
		return err
	}
	if body.Data, err = s.readBody(c, MaxBodyBytes); err != nil {
		return err
	}
	room := &room{claim: claim{pool: &s.working}, forRows: rowsPerBody * len(body.Data)}
	defer room.shrink(0)
	if err := room.expect(0); err != nil {
		return err
	}
	pieces, err := work(body, room)
	if err != nil {
		return err
	}
	room.shrink(lengthOf(pieces))
	return send(c, http.StatusOK, echo.MIMEApplicationJSON, pieces...)
}

// answersSlot keeps the place of the answers in a reply. No string can be taken for it, since quotes in one are escaped.
var (
	answersSlot = api.Answers(`[0]`)
	slotInReply = []byte(`"answers":[0`)
)

// withAnswers encodes a reply, and sets the answers, which are JSON already, in its slot without copying them.
func withAnswers[Reply api.Learned | api.Recalled](reply *Reply, answers engine.Answers) ([][]byte, error) {
	text, err := json.Marshal(reply)
	text = append(text, '\n')
	at := bytes.Index(text, slotInReply)
	if at < 0 {
		return [][]byte{text}, err
	}
	if last := len(answers) - 1; last >= 0 {
		answers[last] = bytes.TrimSuffix(answers[last], []byte(","))
	}
	end := at + len(slotInReply)
	return slices.Concat([][]byte{text[:end-1]}, answers, [][]byte{text[end:]}), nil
}
