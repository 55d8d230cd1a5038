import { phrases } from './phrases'

const longest = 2000
let patterns: [RegExp, string][] | undefined

const escape = (text: string) => text.replace(/[^\w\s]/g, '\\$&')
const compile = (english: string) => new RegExp(`^${english.split('{}').map(escape).join('([^;\\n]+?)')}$`)

/** Puts what the engine said into Chinese, as far as it is known. The rest stays in English. */
export function inChinese(text: string): string {
  if (text.length > longest) return text
  patterns ??= Object.entries(phrases).map(([english, chinese]) => [compile(english), chinese])
  for (const [pattern, chinese] of patterns) {
    const parts = pattern.exec(text)?.slice(1)
    if (parts) return chinese.replaceAll('{}', () => inChinese(parts.shift() ?? ''))
  }
  for (const [english, chinese] of Object.entries({ '; ': '；', ': ': '：' })) {
    const at = text.replace(/`[^`]*`/g, (command) => '`'.repeat(command.length)).indexOf(english)
    if (at < 0) continue
    const [before, after] = [text.slice(0, at), text.slice(at + english.length)]
    const parts = [inChinese(before), inChinese(after)]
    return parts[0] === before && parts[1] === after ? text : parts.join(chinese)
  }
  return text
}
