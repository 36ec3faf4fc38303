// Package basin holds the OpenAPI contract of Basin, a database that learns.
package basin

import _ "embed" // for the contract

// Spec is api.yaml, the source of the types in package api.
//
//go:embed api.yaml
var Spec []byte
