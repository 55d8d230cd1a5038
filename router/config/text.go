package config

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text turns a file that a user saved, as UTF-8 or as UTF-16 with a byte order
// mark, into UTF-8 with LF line ends.
func Text(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	switch {
	case err != nil || !utf8.Valid(text):
		return "", errors.New("the file is not UTF-8 text; save it again as UTF-8")
	case bytes.IndexByte(text, 0) >= 0:
		return "", errors.New("the file is not UTF-8 text, since it holds a NUL character; remove that, or save it again as UTF-8")
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), nil
}
