package approval

import "strings"

// parseRestrictions reads deny or ask rules, each in every way that it may be meant.
func parseRestrictions(patterns []string, checkout string) []rule {
	rules := parseRules(patterns)
	for _, r := range rules {
		if other, ok := r.asPrefix(); ok {
			rules = append(rules, other)
		}
		if other, ok := r.inTree(checkout); ok {
			rules = append(rules, other)
		}
	}
	return rules
}

// asPrefix reads "git push:*" as Claude Code does. The refspecs :* and *:* are not that.
func (r rule) asPrefix() (rule, bool) {
	prefix, ok := strings.CutSuffix(r.text, ":*")
	if last := prefix[strings.LastIndexByte(prefix, ' ')+1:]; !ok || last == "" || strings.Contains(last, "*") {
		return r, false
	}
	r.call, _ = loneCall(prefix)
	return r, len(r.call.words) > 0
}
