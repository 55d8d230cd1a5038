import { Lexer, type Token } from 'marked'

/** Past these, text is shown plain: parsing it could freeze the window, or overflow the stack. */
const longest = 60_000
const mostMarkers = 4000
const tooDeep = /^(?:[ \t]*(?:>|[-*+] |\d+\. )){16}/m

/** The tokens of some Markdown, or nothing where it is better shown as it is. */
export function parse(text: string): Token[] | undefined {
  if (text.length > longest || tooDeep.test(text) || (text.match(/[*_[~]/g)?.length ?? 0) > mostMarkers) return
  try {
    return Lexer.lex(text, { gfm: true, breaks: true })
  } catch {
    return
  }
}

const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: ' ' }

export const unescape = (text: string) =>
  text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (whole, name: string) => entities[name] ?? whole)
