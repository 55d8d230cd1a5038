package feishumock

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
)

// SignIn is the device flow by which a user lets the app send as them.
type SignIn struct {
	// Granted is the user confirming. Polls counts the app's asking whether they have.
	Granted atomic.Bool
	Polls   atomic.Int32
	issued  atomic.Int32
}

// Revoke makes the refresh token that the app holds useless.
func (f *SignIn) Revoke() { f.issued.Add(1) }

// ServeSignIn adds the device flow's endpoints. A refresh token works once.
func (s *Server) ServeSignIn() *SignIn {
	flow := &SignIn{}
	s.Mux.HandleFunc("POST /oauth/v1/device_authorization", func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		if scope := r.FormValue("scope"); id != AppID || secret != AppSecret || !strings.Contains(scope, "offline_access") || !strings.Contains(scope, "send_as_user") {
			reply(w, http.StatusBadRequest, object{"error": "invalid_client"})
			return
		}
		reply(w, http.StatusOK, object{"device_code": "user-device", "verification_uri_complete": s.URL + "/verify?user_code=WXYZ", "interval": 1, "expires_in": 240})
	})
	s.Mux.HandleFunc("POST /open-apis/authen/v2/oauth/token", func(w http.ResponseWriter, r *http.Request) {
		polling := r.FormValue("device_code") == "user-device"
		switch {
		case r.FormValue("client_secret") != AppSecret:
			reply(w, http.StatusBadRequest, object{"code": 20002, "error": "invalid_client"})
		case polling && !flow.Granted.Load():
			flow.Polls.Add(1)
			reply(w, http.StatusBadRequest, object{"code": 20094, "error": "authorization_pending"})
		case !polling && r.FormValue("refresh_token") != fmt.Sprint("refresh-token-", flow.issued.Load()):
			reply(w, http.StatusBadRequest, object{"code": 20064, "error": "invalid_grant", "error_description": "The refresh token has been revoked."})
		default:
			number := flow.issued.Add(1)
			s.AcceptUser(fmt.Sprint("u-access-", number))
			reply(w, http.StatusOK, object{"code": 0, "access_token": fmt.Sprint("u-access-", number), "refresh_token": fmt.Sprint("refresh-token-", number), "expires_in": 7200})
		}
	})
	return flow
}
