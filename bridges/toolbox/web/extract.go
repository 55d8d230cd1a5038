package web

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// The readability libraries look for one article, so they drop a question's answers, the comments in coloured code
// and a page of links. They also compile their patterns when a program starts, which every command would pay for.

// Each list is words between spaces.
const (
	unreadTags   = " script style noscript template svg canvas iframe object select button nav dialog head "
	frameTags    = " header footer aside "
	frameRoles   = " navigation banner contentinfo complementary search dialog menu "
	frameClasses = " nav navbar menu sidebar footer breadcrumb breadcrumbs cookie cookies ad ads advert advertisement share social related promo popup toc headerlink "
)

func listed(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// extract returns a page's title and its main content as light Markdown, without its menus, adverts and scripts.
func extract(page string, address *url.URL) (string, error) {
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return "", err
	}
	var title string
	for node := range document.Descendants() {
		if node.Data == "title" && node.Type == html.ElementNode && node.Namespace == "" && title == "" {
			title = strings.Join(strings.Fields(textUnder(node)), " ")
		}
	}
	prune(document, func(node *html.Node) bool { return listed(unreadTags, node.Data) || invisible(node) })
	sizes := measure(document)
	whole := sizes[document].text
	// A page may wrap everything in an element with a name such as has-sidebar.
	prune(document, func(node *html.Node) bool {
		return sizes[node].text-sizes[node].links <= (whole-sizes[document].links)/2 && isFrame(node)
	})

	writer := markdown{base: address}
	writer.children(mainContent(document, measure(document)))
	text := writer.String()
	if title != "" && !strings.HasPrefix(text, "# "+title) {
		text = strings.TrimSpace("# " + title + "\n\n" + text)
	}
	return text, nil
}

func attribute(node *html.Node, name string) (string, bool) {
	if i := slices.IndexFunc(node.Attr, func(each html.Attribute) bool { return each.Key == name }); i >= 0 {
		return node.Attr[i].Val, true
	}
	return "", false
}

func value(node *html.Node, name string) string {
	text, _ := attribute(node, name)
	return text
}

func invisible(node *html.Node) bool {
	_, hidden := attribute(node, "hidden")
	style := strings.ReplaceAll(value(node, "style"), " ", "")
	outer := node.Data == "html" || node.Data == "body" // hidden only until a script has run
	return !outer && (hidden || value(node, "aria-hidden") == "true" || strings.Contains(style, "display:none"))
}

// isFrame reports whether an element surrounds the content. An article's own header and asides are part of it.
func isFrame(node *html.Node) bool {
	inContent := false
	for outer := range node.Ancestors() {
		if outer.Data == "pre" || outer.Data == "code" {
			return false
		}
		inContent = inContent || outer.Data == "article" || outer.Data == "main"
	}
	if listed(frameTags, node.Data) && !inContent || listed(frameRoles, value(node, "role")) {
		return true
	}
	// An id is left alone on a section or a heading, where it is the topic's name.
	names := value(node, "class")
	if node.Data == "div" || node.Data == "ul" {
		names += " " + value(node, "id")
	}
	words := strings.FieldsFunc(strings.ToLower(names), func(r rune) bool { return r == ' ' || r == '-' || r == '_' })
	return slices.ContainsFunc(words, func(word string) bool { return listed(frameClasses, word) })
}

func prune(node *html.Node, unwanted func(*html.Node) bool) {
	for _, child := range slices.Collect(node.ChildNodes()) {
		if child.Type == html.ElementNode && unwanted(child) {
			node.RemoveChild(child)
		} else {
			prune(child, unwanted)
		}
	}
}

// size counts the bytes of text in an element, and those of them that are in links.
type size struct{ text, links int }

func measure(document *html.Node) map[*html.Node]size {
	sizes := map[*html.Node]size{}
	var sum func(*html.Node) size
	sum = func(node *html.Node) (total size) {
		if node.Type == html.TextNode {
			return size{text: len(strings.TrimSpace(node.Data))}
		}
		for child := range node.ChildNodes() {
			inner := sum(child)
			total = size{total.text + inner.text, total.links + inner.links}
		}
		if node.Data == "a" {
			total.links = total.text
		}
		sizes[node] = total
		return total
	}
	sum(document)
	return sizes
}

// mainContent descends for as long as one container holds nearly all the prose, or most of it if it says that it is the content.
func mainContent(node *html.Node, sizes map[*html.Node]size) *html.Node {
	prose := func(node *html.Node) int { return sizes[node].text - sizes[node].links }
	whole := prose(node)
	if whole < sizes[node].links/4 {
		whole = sizes[node].text // a page of links is about its links
	}
	best := node
	for inner := range node.Descendants() {
		named := inner.Data == "main" || inner.Data == "article" || value(inner, "role") == "main"
		plain := listed(" div section td ", inner.Data) && sizes[inner].text*10 > sizes[node].text*6 && prose(inner)*100 > whole*95
		if named && prose(inner)*2 > whole {
			return inner
		} else if plain {
			best = inner
		}
	}
	return best
}

func textUnder(node *html.Node) string {
	var text strings.Builder
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		} else if inner.Data == "br" {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

func withoutTags(markup string) string {
	document, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return ""
	}
	return textUnder(document)
}
