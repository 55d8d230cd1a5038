package web

import (
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

const blockTags = " p div section article main header footer aside blockquote figure figcaption table ul ol dl form details summary hr address "

// markdown writes what a reader needs of a page's structure: headings, lists, tables, code and links.
type markdown struct {
	strings.Builder
	base *url.URL
	// gap and mark are owed before the next word, so that an empty element leaves no trace.
	gap, mark string
	lists     int
	inCell    bool
}

func (m *markdown) children(node *html.Node) {
	for child := range node.ChildNodes() {
		switch {
		case m.Len() > largestText:
			return
		case child.Type == html.TextNode:
			m.words(child.Data)
		case child.Type == html.ElementNode:
			m.element(child)
		}
	}
}

func (m *markdown) element(node *html.Node) {
	switch tag := node.Data; {
	case listed(" h1 h2 h3 h4 h5 h6 ", tag):
		m.block(node, "\n\n", strings.Repeat("#", int(tag[1]-'0'))+" ")
	case tag == "pre":
		m.gap = "\n\n"
		m.put("```\n" + strings.Trim(textUnder(node), "\n") + "\n```")
		m.gap = "\n\n"
	case tag == "code" && textUnder(node) != "":
		m.put("`" + textUnder(node) + "`")
	case tag == "li":
		m.lists++
		m.block(node, "\n", strings.Repeat("  ", m.lists-1)+"- ")
		m.lists--
	case tag == "td" || tag == "th":
		m.cell(node)
	case listed(" tr dt dd br ", tag), m.lists > 0 && listed(blockTags, tag):
		m.block(node, "\n", "")
	case listed(blockTags, tag):
		m.block(node, "\n\n", "")
	case tag == "a":
		m.link(node)
	default:
		m.children(node)
	}
}

func (m *markdown) block(node *html.Node, gap, mark string) {
	if m.inCell {
		gap = " "
	}
	if m.widen(gap); mark != "" {
		m.mark = mark
	}
	m.children(node)
	if m.widen(gap); mark != "" {
		m.mark = ""
	}
}

// cell keeps a row on one line, unless the table only lays the page out.
func (m *markdown) cell(node *html.Node) {
	const longestCell = 500
	if len(textUnder(node)) > longestCell {
		m.block(node, "\n\n", "")
		return
	}
	outer := m.inCell
	m.put("|")
	m.inCell, m.gap = true, " "
	m.children(node)
	m.inCell, m.gap = outer, " "
}

func (m *markdown) link(node *html.Node) {
	href := value(node, "href")
	target, err := m.base.Parse(href)
	label := strings.Join(strings.Fields(textUnder(node)), " ")
	if err != nil || label == "" || href == "" || href[0] == '#' || !strings.HasPrefix(target.Scheme, "http") {
		m.children(node)
		return
	}
	m.put("[" + label + "](" + target.String() + ")")
}

func (m *markdown) words(text string) {
	if strings.TrimLeftFunc(text, unicode.IsSpace) != text {
		m.widen(" ")
	}
	if words := strings.Fields(text); len(words) > 0 {
		m.put(strings.Join(words, " "))
	}
	if strings.TrimRightFunc(text, unicode.IsSpace) != text {
		m.widen(" ")
	}
}

// widen owes at least this gap.
func (m *markdown) widen(gap string) {
	if m.gap == "" || strings.Count(gap, "\n") > strings.Count(m.gap, "\n") {
		m.gap = gap
	}
}

func (m *markdown) put(text string) {
	if m.Len() > 0 {
		m.WriteString(m.gap)
	}
	m.WriteString(m.mark + text)
	m.gap, m.mark = "", ""
}
