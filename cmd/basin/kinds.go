package main

import (
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/memory/concepts"
	"github.com/basindb/basin/memory/landscape"
	"github.com/basindb/basin/memory/pathways"
	"github.com/basindb/basin/memory/rules"
)

// kinds are the kinds of memory that the binary serves.
var kinds = []memory.Kind{
	landscape.Kind,
	rules.Kind,
	concepts.Kind,
	pathways.Kind,
}
