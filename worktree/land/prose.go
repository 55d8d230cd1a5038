package land

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

var (
	terminalCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]") })
	sentenceEnd  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[。！？]|[.!?](\s+|$)`) })
	// filler is a sentence that says nothing of the change.
	filler = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i)(all )?(done|set|summary|changes|ok|okay|perfect|great|sure|finished|好的|已?完成了?|搞定了?|总结|摘要)?$`)
	})
	speaker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i)((done|summary|好的|总结)\s*[:：,，—–-]\s*)?((i|we)(['’]ve| have)? (now |successfully )?|successfully |我?已经?|我)?`)
	})
)

// Printable drops the colours and control characters from what a program said.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || r == '\ufeff' {
			return -1
		}
		return r
	}, terminalCode().ReplaceAllString(strings.ToValidUTF8(text, ""), ""))
}

// plainLines drops the Markdown that git would misread: # starts a comment, and --- ends the message.
func plainLines(summary string) []string {
	const enough = 16 << 10
	var lines []string
	for line := range strings.Lines(Printable(summary[:min(len(summary), enough)])) {
		line = strings.TrimRightFunc(strings.ReplaceAll(line, "**", ""), unicode.IsSpace)
		if strings.HasPrefix(line, "#") {
			line = strings.TrimLeft(line, "# ")
		}
		if !strings.HasPrefix(line, "---") && !strings.HasPrefix(line, "```") {
			lines = append(lines, line)
		}
	}
	return lines
}

// firstSentence splits off the first sentence that says something.
func firstSentence(lines []string) (sentence string, rest []string) {
	for i, line := range lines {
		for line = strings.TrimLeft(line, "-*•> \t"); line != ""; {
			end := len(line)
			for _, stop := range sentenceEnd().FindAllStringIndex(line, -1) {
				if before := line[:stop[0]]; !strings.HasSuffix(before, "e.g") && !strings.HasSuffix(before, "i.e") {
					end = stop[1]
					break
				}
			}
			sentence, line = strings.Join(strings.Fields(line[:end]), " "), line[end:]
			if !filler().MatchString(trimStops(sentence)) {
				return sentence, append([]string{line}, lines[i+1:]...)
			}
		}
	}
	return "", nil
}

func trimStops(text string) string { return strings.TrimRight(text, " .!?:,;。！？：，；、…") }

// imperative turns "I've added a flag" into "add a flag".
func imperative(sentence string) string {
	if plain := sentence[len(speaker().FindString(sentence)):]; plain != "" && !strings.HasPrefix(sentence, "已知") {
		sentence = plain
	}
	words := strings.Split(sentence, " ")
	for i, word := range words {
		if i > 0 && (words[i-1] != "and" || words[0] == strings.Fields(sentence)[0]) {
			continue
		}
		if verb := baseForm(strings.ToLower(word)); verb != "" && len(words) > 1 {
			words[i] = verb
		}
	}
	return strings.Join(words, " ")
}

// baseForm returns the base of the past tense of a verb that summaries often start with.
func baseForm(past string) string {
	irregular := map[string]string{"made": "make", "wrote": "write", "written": "write", "rewrote": "rewrite", "built": "build", "sped": "speed"}
	for verb := range strings.FieldsSeq(`add adjust allow apply bump change clarify clean configure convert correct create
		delete disable document drop edit enable ensure expand expose extend extract fix format guard handle implement improve
		introduce merge migrate modify move optimize patch prevent reduce refactor remove rename reorder repair replace resolve
		restore revert simplify stop support switch tidy translate update upgrade use validate wrap`) {
		last := verb[len(verb)-1:]
		if slices.Contains([]string{verb + "d", verb + "ed", verb + last + "ed", strings.TrimSuffix(verb, "y") + "ied"}, past) {
			return verb
		}
	}
	return irregular[past]
}

// commitType guesses the conventional type from a subject's words.
func commitType(subject string) string {
	subject = strings.ToLower(subject)
	words := strings.FieldsFunc(subject, func(r rune) bool { return r < 'a' || r > 'z' })
	// What comes after "and" is a side matter: "add a flag and tests" is a feature.
	if side := slices.IndexFunc(words, func(word string) bool { return word == "and" || word == "with" }); side > 0 {
		words = words[:side]
	}
	main, _, _ := strings.Cut(strings.NewReplacer("并", "，", "和", "，").Replace(subject), "，")
	for _, kind := range [][2]string{
		{"revert", "revert 回滚 撤销"},
		{"fix", "fix fixes correct repair resolve prevent 修复 修正 解决"},
		{"docs", "readme docs documentation document changelog 文档 注释"},
		{"test", "test tests 测试"},
		{"ci", "ci 流水线"},
		{"build", "bump upgrade dependency dependencies 升级 依赖"},
		{"perf", "optimize optimise speed faster 性能 加速"},
		{"refactor", "refactor rename extract simplify move 重构 重命名 简化"},
		{"style", "format reformat 格式化"},
		{"feat", "add implement support introduce create allow enable 新增 添加 增加 实现 支持 创建"},
	} {
		for cue := range strings.FieldsSeq(kind[1]) {
			if slices.Contains(words, cue) || cue[0] >= utf8.RuneSelf && strings.Contains(main, cue) {
				return kind[0]
			}
		}
	}
	return "chore"
}

// recase sets the case of the first letter, unless the first word is a name such as API or parseURL.
func recase(sentence string, capital bool) string {
	first, size := utf8.DecodeRuneInString(sentence)
	word, _, _ := strings.Cut(sentence[size:], " ")
	if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) && r != '-' && r != '\'' }) {
		return sentence
	}
	if capital {
		return string(unicode.ToUpper(first)) + sentence[size:]
	}
	return string(unicode.ToLower(first)) + sentence[size:]
}

func wide(r rune) bool {
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth || r > 0xffff
}

// cut splits text at the last good place within a number of columns: a space, or between two Chinese characters.
func cut(text string, columns int) (kept, rest string) {
	used, place := 0, 0
	for i, r := range text {
		if (r == ' ' || wide(r) && !unicode.IsPunct(r)) && strings.TrimSpace(text[:i]) != "" {
			place = i
		}
		if used++; wide(r) {
			used++
		}
		if used > columns {
			if place == 0 {
				place = i
			}
			return strings.TrimRight(text[:place], " "), strings.TrimLeft(text[place:], " ")
		}
	}
	return text, ""
}

// endOfClause makes a subject that was cut short end where it reads well.
func endOfClause(kept string) string {
	best := 0
	for _, joint := range []string{", ", "; ", " (", " and ", " so ", " by ", " which ", " — ", "，", "；", "（"} {
		best = max(best, strings.LastIndex(kept, joint))
	}
	if best > len(kept)/3 {
		return trimStops(kept[:best])
	}
	words := strings.Split(trimStops(kept), " ")
	for len(words) > 1 && slices.Contains(strings.Fields("a an the to of in on for with and or that when is"), words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if short := trimStops(strings.Join(words, " ")); short != "" {
		return short
	}
	return "update files"
}

// wrap breaks a line of the body. A long word, such as an address, stays whole if commitlint allows.
func wrap(line string) []string {
	var lines []string
	for {
		kept, rest := cut(line, lineWidth)
		if word, after, _ := strings.Cut(line, " "); len(word) > len(kept) && len(word) <= lineLimit {
			kept, rest = word, after
		}
		if lines = append(lines, kept); rest == "" {
			return lines
		}
		line = rest
	}
}
