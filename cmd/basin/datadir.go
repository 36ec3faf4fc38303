package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
)

// The files that serve adds to a data directory, so that the other commands can reach it.
const (
	keyFile = "admin.key"
	urlFile = "server.url" // where the server listens; the saved key is sent nowhere else
)

// dataFlag adds --data to a command.
func dataFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("data", defaultDataDir(), "the data directory, also set by BASIN_DATA")
}

// defaultDataDir is in the user's data folder. With no home it is in the working directory.
func defaultDataDir() string {
	if dir := os.Getenv("BASIN_DATA"); dir != "" {
		return dir
	}
	folder := os.Getenv("XDG_DATA_HOME")
	switch home, err := os.UserHomeDir(); {
	case folder != "":
	case err != nil:
		return "basin-data"
	case runtime.GOOS == "windows":
		folder = filepath.Join(home, "AppData", "Local")
	case runtime.GOOS == "darwin":
		folder = filepath.Join(home, "Library", "Application Support")
	default:
		folder = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(folder, "basin")
}

func readLine(path string) (string, error) {
	text, err := os.ReadFile(path)
	return strings.TrimSpace(string(text)), err
}

// savedKey returns the admin key of a data directory, and makes one the first time.
func savedKey(dir string) (string, error) {
	path := filepath.Join(dir, keyFile)
	key, err := readLine(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		key = rand.Text()
		return key, replaceFile(path, func(file *os.File) error {
			_, err := fmt.Fprintln(file, key)
			return err
		})
	case err == nil && key == "":
		return "", fmt.Errorf("%s is empty; delete it to get a new key", path)
	}
	return key, err
}

// replaceFile writes a file, readable by its owner alone, so that it is whole or else as it was.
func replaceFile(path string, write func(*os.File) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.part")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // it is gone once renamed
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
