package meter

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
)

// maxHeld bounds the copy that is kept of one event, document or compressed reply.
const maxHeld = 64 << 20

// tap shows a reply to a counter on its way to the harness.
type tap struct {
	body    io.ReadCloser
	counter counter
	gzipped bool
	// compressed is a gzipped reply so far. It is counted at its end.
	compressed []byte
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.body.Read(p)
	if !t.gzipped {
		t.counter.feed(p[:n])
	} else if len(t.compressed) < maxHeld {
		t.compressed = append(t.compressed, p[:n]...)
	}
	if err != nil {
		t.finish()
	}
	return n, err
}

// Close counts what an abandoned reply had reported, since the vendor bills that too.
func (t *tap) Close() error {
	t.finish()
	return t.body.Close()
}

func (t *tap) finish() {
	if t.compressed != nil {
		t.counter.feed(gunzip(t.compressed))
		t.compressed = nil
	}
	t.counter.finish()
}

func gzipped(reply *http.Response) bool { return reply.Header.Get("Content-Encoding") == "gzip" }

// gunzip returns as much as can be read, which matters for a reply that was cut short.
func gunzip(compressed []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(reader, maxHeld))
	return text
}
