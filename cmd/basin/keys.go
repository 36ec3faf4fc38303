package main

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/display"
)

func newKeys() *cobra.Command {
	cmd := newListKeys()
	cmd.Use, cmd.Short = "keys", "List, make and revoke keys"
	cmd.AddCommand(newListKeys(), newCreateKey(), newRevokeKey())
	return cmd
}

func newListKeys() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the keys, without their secrets", Args: cobra.NoArgs}
	chosen := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		keys, err := c.Keys(cmd.Context())
		switch {
		case err != nil:
			return err
		case *chosen == asJSON:
			return display.JSON(cmd.OutOrStdout(), api.KeyList{Keys: keys})
		case len(keys) == 0:
			say(cmd.ErrOrStderr(), "There is only the server's admin key; make another with basin keys create --role read.")
			return nil
		}
		var table display.Table
		table.Add("id", "role", "prefix", "created", "expires", "name")
		for _, key := range keys {
			table.Add(key.ID, string(key.Role), key.Prefix, moment(key.CreatedAt), moment(key.ExpiresAt), key.Name)
		}
		return table.Flush(cmd.OutOrStdout())
	}
	return cmd
}

func newCreateKey() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "create [NAME] --role ROLE",
		Short:   "Make a key, and print its secret",
		Long:    "Make a key, and print its secret, which is never shown again. NAME says what it is for.",
		Example: "  KEY=$(basin keys create dashboard --role read --prefix shop-)",
		Args:    cobra.MaximumNArgs(1),
	}
	var request api.KeyRequest
	choiceFlag(cmd, &request.Role, "role", "read recalls; write also creates, teaches and puts to sleep; admin also deletes", api.RoleRead, api.RoleWrite, api.RoleAdmin)
	_ = cmd.MarkFlagRequired("role") // the flag exists
	cmd.Flags().StringVar(&request.Prefix, "prefix", "", "hold the key to the memories whose names start with this `TEXT`")
	lifetime, chosen := cmd.Flags().Duration("expires", 0, "let the key lapse after a `TIME`, such as 720h (default: never)"), formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("expires") && *lifetime <= 0 {
			return errors.New("--expires takes a time above zero; leave it out for a key that never lapses")
		}
		if request.ExpiresIn = int(math.Ceil(lifetime.Seconds())); len(args) > 0 {
			request.Name = args[0]
		}
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		key, err := c.CreateKey(cmd.Context(), request)
		switch {
		case err != nil:
			return err
		case *chosen == asJSON:
			return display.JSON(cmd.OutOrStdout(), key)
		}
		say(cmd.ErrOrStderr(), "Made the %s key %s. Keep its secret, which is not shown again.", key.Role, key.ID)
		say(cmd.OutOrStdout(), "%s", key.Key)
		return nil
	}
	return cmd
}

func newRevokeKey() *cobra.Command {
	return &cobra.Command{
		Use: "revoke ID", Short: "Revoke a key at once", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := connect(cmd)
			if err == nil {
				err = c.RevokeKey(cmd.Context(), args[0])
			}
			if err == nil {
				say(cmd.OutOrStdout(), "Revoked %s.", args[0])
			}
			return err
		},
	}
}
