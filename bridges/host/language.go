package host

import (
	"cmp"
	"fmt"
	"strings"

	"troika/credentials/environ"
)

// Phrase is one format in English and in Simplified Chinese.
type Phrase [2]string

// In fills in the phrase, in a language as Language names it.
func (p Phrase) In(language string, args ...any) string {
	if language == "zh" {
		return fmt.Sprintf(p[1], args...)
	}
	return fmt.Sprintf(p[0], args...)
}

// Language returns "zh" or "en": the first of the user's preferred languages that Troika speaks.
func Language(env environ.Env) string {
	locale := cmp.Or(env.Get("LC_ALL"), env.Get("LC_MESSAGES"), env.Get("LANG"))
	if locale == "C" || locale == "POSIX" {
		return "en"
	}
	if language := firstSpoken(append(strings.Split(env.Get("LANGUAGE"), ":"), locale)); language != "" {
		return language
	}
	return cmp.Or(firstSpoken(systemLanguages(env)), "en")
}

func firstSpoken(locales []string) string {
	for _, locale := range locales {
		if end := strings.IndexAny(locale+".", "_-.@"); locale[:end] == "zh" || locale[:end] == "en" {
			return locale[:end]
		}
	}
	return ""
}
