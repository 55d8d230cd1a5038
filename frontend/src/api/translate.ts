import { phrases } from './phrases'

/** How to word the kinds of value that a phrase can ask for. */
export type Wording = Record<string, (value: string) => string>

const longest = 2000
const separators = { '\n': '\n', '; ': '；', ': ': '：' }

// Punctuation inside a `command` ends no clause, so it is swapped for noncharacters while the text is taken apart.
const hide = (text: string) =>
  text.replace(/`[^`\n]*`/g, (command) => command.replaceAll(';', '\uFDD0').replaceAll(':', '\uFDD1'))
const restore = (text: string) => text.replaceAll('\uFDD0', ';').replaceAll('\uFDD1', ':')

/** The longest come first, so that one that is mostly `{}` does not take another's sentence. */
const patterns = Object.entries(phrases)
  .map(([english, chinese]) => ({ pieces: hide(english).split('{}'), chinese }))
  .sort((a, b) => b.pieces.join('').length - a.pieces.join('').length)

/** What stands for each `{}`, if the text is this phrase. */
function valuesIn(text: string, pieces: string[]): string[] | undefined {
  if (!pieces.every((piece) => text.includes(piece))) return
  const escaped = pieces.map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
  return new RegExp(`^${escaped.join('([^;\\n]+?)')}$`).exec(text)?.slice(1)
}

function translate(text: string, wording: Wording): string {
  for (const { pieces, chinese } of text.length > longest ? [] : patterns) {
    const values = valuesIn(text, pieces)
    if (!values) continue
    return chinese.replace(/\{(\w*)\}/g, (_, kind: string) => {
      const value = values.shift() ?? ''
      return wording[kind]?.(value) ?? translate(value, wording)
    })
  }
  for (const [english, chinese] of Object.entries(separators)) {
    const at = text.slice(0, longest).indexOf(english)
    if (at < 0) continue
    const [before, after] = [text.slice(0, at), text.slice(at + english.length)]
    // What follows the first line is some program's output.
    const parts = [
      translate(before, wording),
      english === '\n' || after.length > longest ? after : translate(after, wording),
    ]
    return parts[0] === before && parts[1] === after ? text : parts.join(chinese)
  }
  return text
}

/** Puts what the engine said into Chinese, as far as it is known. The rest stays in English. */
export const inChinese = (text: string, wording: Wording) => restore(translate(hide(text), wording))
