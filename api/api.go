// Package api holds the types of Basin's HTTP interface. Most are generated from api.yaml; those that JSON
// spells in more than one way are written by hand.
package api

//go:generate go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 -config codegen.yaml ../api.yaml
