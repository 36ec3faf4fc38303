// Command echo decodes each JSON object that is posted to it and sends it back: the least that a server on Echo does.
// Its argument is the address to listen on.
package main

import (
	"log"
	"net/http"
	"os"

	"github.com/labstack/echo/v4"
)

func main() {
	server := echo.New()
	server.POST("/", func(c echo.Context) error {
		var object map[string]any
		if err := c.Echo().JSONSerializer.Deserialize(c, &object); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, object)
	})
	log.Fatal(server.Start(os.Args[1]))
}
