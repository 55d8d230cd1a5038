package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"troika/router/cost"
	"troika/router/glob"
)

func (d *decoder) scalar(node *yaml.Node, into reflect.Value, at slot) error {
	if node.Kind != yaml.ScalarNode {
		return d.at(node).errorf("%s must be a single value; if it is text with a colon or brackets, put it in quotes", at.name())
	}
	// YAML would drop the end of "Fix bug #42 in the parser" without a word.
	if comment := node.LineComment; node.Style == 0 && into.Kind() == reflect.String && len(comment) > 1 && unicode.IsDigit(rune(comment[1])) {
		return d.at(node).errorf("%s would end before %.20q, where a comment starts; put the value in quotes, or a space after the #", at.name(), comment)
	}
	if err := setScalar(node.Value, into, at.tag); err != nil {
		return d.at(node).errorf("%s: %v", at.name(), err)
	}
	if at.template {
		return d.checkTemplate(node, at)
	}
	return nil
}

// setScalar goes by the text as typed, so a model named 5.10 keeps its zero and
// a number in quotes is still a number.
func setScalar(text string, into reflect.Value, tag reflect.StructTag) error {
	if enum := tag.Get("enum"); enum != "" && text != "" && !slices.Contains(strings.Split(enum, ","), text) {
		return fmt.Errorf("%.80q is not known; use %s", text, strings.ReplaceAll(enum, ",", " or "))
	}
	switch into.Kind() {
	case reflect.String:
		into.SetString(text)
		return checkFormat(tag.Get("format"), text)
	case reflect.Bool:
		index := slices.Index([]string{"true", "yes", "on", "false", "no", "off"}, strings.ToLower(text))
		if index < 0 {
			return fmt.Errorf("%.80q will not do; write true or false", text)
		}
		into.SetBool(index < 3)
		return nil
	}
	number, err := strconv.ParseFloat(text, 64)
	switch least := leastOf(tag); {
	case tag.Get("format") == "positive" && (err != nil || number <= 0):
		return fmt.Errorf("%.80q will not do; write a plain number above 0, or remove the key", text)
	case err != nil || math.IsNaN(number) || number < least:
		return fmt.Errorf("%.80q will not do; write a plain number, %v or more", text, least)
	case number > math.MaxInt32:
		return fmt.Errorf("%.80s is too large; write %d or less", text, math.MaxInt32)
	case into.CanFloat():
		into.SetFloat(number)
	case number != math.Trunc(number):
		return fmt.Errorf("%.80s will not do; write a whole number", text)
	default:
		into.Set(reflect.ValueOf(int64(number)).Convert(into.Type()))
	}
	return nil
}

func leastOf(tag reflect.StructTag) float64 {
	least, _ := strconv.ParseFloat(cmp.Or(tag.Get("min"), "0"), 64)
	return least
}

func checkFormat(format, text string) error {
	if text == "" {
		return nil
	}
	switch format {
	case "duration":
		if length, err := time.ParseDuration(text); err != nil || length <= 0 {
			return fmt.Errorf("%.80q is not a length of time; write it like 90s, 10m or 2h", text)
		}
	case "money":
		_, err := cost.ParseMoney(text)
		return err
	case "gitignore":
		return cmp.Or(checkFormat("glob", text), glob.VetIgnoreLine(text))
	case "glob":
		if !doublestar.ValidatePattern(text) {
			return fmt.Errorf("%.80q is a broken pattern; close its bracket or brace", text)
		}
	case "url":
		return checkURL(text, "http", "https")
	case "proxy":
		if strings.Contains(text, "{{") {
			return errors.New("a proxy's address takes no placeholder; write it out, or set HTTPS_PROXY")
		}
		return checkURL(text, "http", "https", "socks5", "socks5h")
	}
	return nil
}

// checkURL never repeats the address, which may hold a password.
func checkURL(text string, schemes ...string) error {
	if strings.Contains(text, "{{") {
		return nil // only whole once it is expanded
	}
	if address, err := url.Parse(text); err != nil || address.Hostname() == "" || !slices.Contains(schemes, address.Scheme) {
		return errors.New("this is not a whole address; start it with " + strings.Join(schemes, ":// or ") + ":// and name a host")
	}
	return nil
}
