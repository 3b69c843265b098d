package web_test

import (
	"io/fs"
	"net/http"
	"testing"

	"github.com/oxbow/oxbow/web"
)

func TestANilPointerReturnedByAccessRefusesTheRequest(t *testing.T) {
	v := serve(t, idle(t), web.Config{Access: func(*http.Request) (web.User, error) {
		return web.User{Name: "ada", Role: web.Operator}, (*fs.PathError)(nil)
	}})
	v.send(http.MethodGet, "/", "").is(http.StatusUnauthorized)
}
