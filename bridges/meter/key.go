package meter

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
)

// admit reports whether the request comes from this run's harness, and readies it
// for the model server.
func (m *Meter) admit(r *http.Request) bool {
	if m.Key != "" {
		return m.swapKey(r)
	}
	if len(r.URL.Path) < len(m.door) || !same(r.URL.Path[:len(m.door)], m.door) {
		return false
	}
	r.URL.Path, r.URL.RawPath = r.URL.Path[len(m.door):], strings.TrimPrefix(r.URL.RawPath, m.door)
	return true
}

// swapKey puts the real key wherever the wire formats carry one. It touches no
// other field, since a server may echo those back.
func (m *Meter) swapKey(r *http.Request) (found bool) {
	for _, place := range [][2]string{{"Authorization", "Bearer "}, {"X-Api-Key", ""}, {"Api-Key", ""}, {"X-Goog-Api-Key", ""}} {
		if header, prefix := place[0], place[1]; same(r.Header.Get(header), prefix+m.Key) {
			r.Header.Set(header, prefix+m.options.APIKey)
			found = true
		}
	}
	fields := strings.Split(r.URL.RawQuery, "&")
	for i, field := range fields {
		if same(field, "key="+m.Key) {
			fields[i], found = "key="+url.QueryEscape(m.options.APIKey), true
		}
	}
	r.URL.RawQuery = strings.Join(fields, "&")
	return found
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
