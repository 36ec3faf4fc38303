package main

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the release script. Other builds go by the version of their module.
var release string

func version() string {
	module := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		module = cmp.Or(build.Main.Version, module)
	}
	return cmp.Or(release, module) + " " + runtime.GOOS + "/" + runtime.GOARCH + " " + runtime.Version()
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { say(cmd.OutOrStdout(), "basin version %s", version()) },
	}
}
