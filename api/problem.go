package api

import "fmt"

// Errorf returns a problem with the given code. Its detail should say what to do. The server adds the status.
func Errorf(code Code, format string, args ...any) *Problem {
	return &Problem{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// In names the field or setting at fault, and returns p.
func (p *Problem) In(field string) *Problem {
	p.Field = field
	return p
}

// Error implements error.
func (p *Problem) Error() string {
	if p.Line > 0 {
		return fmt.Sprintf("line %d: %s", p.Line, p.Detail)
	}
	return p.Detail
}
