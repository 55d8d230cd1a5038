import type { refractor as Refractor } from 'refractor/core'
import { SvelteMap } from 'svelte/reactivity'
import { grammars } from './grammars'
import type { Span } from './spans'

type Node = ReturnType<typeof Refractor.highlight>['children'][number]

/** Past this, a line is data or minified code, and a grammar could take very long over it. */
const longestLine = 600

const colours: Record<string, string> = Object.fromEntries(
  Object.entries({
    keyword: 'keyword atrule important tag selector directive title',
    string: 'string char attr-value regex url template-string',
    number: 'number boolean constant symbol builtin',
    name: 'function class-name attr-name property key decorator annotation macro',
    comment: 'comment prolog doctype',
  }).flatMap(([colour, kinds]) => kinds.split(' ').map((kind) => [kind, colour])),
)

const ready = new SvelteMap<string, typeof Refractor>()
const asked: Record<string, Promise<void>> = {}

async function load(language: string) {
  const [{ refractor }, grammar] = await Promise.all([import('refractor/core'), grammars[language]?.[0]()])
  if (grammar) refractor.register(grammar.default)
  ready.set(language, refractor)
}

/** The language that a path or a code fence's label means, if there is a grammar for it. */
export function languageOf(name: string): string | undefined {
  const word = name.toLowerCase().split(/[./]/).at(-1)
  if (!word) return
  return Object.entries(grammars).find(([language, [, names]]) => [language, ...names.split(' ')].includes(word))?.[0]
}

/** Colours consecutive lines. It gives nothing until the grammar has loaded, and is reactive to that. */
export function colour(lines: string[], language: string | undefined): Span[][] | undefined {
  if (!language) return
  asked[language] ??= load(language)
  const refractor = ready.get(language)
  if (!refractor) return

  const coloured: Span[][] = [[]]
  const walk = (node: Node, inherited?: string) => {
    if (node.type === 'element') {
      const own = (node.properties.className as string[]).map((kind) => colours[kind]).find(Boolean)
      for (const child of node.children) walk(child, own ?? inherited)
    } else if (node.type === 'text') {
      node.value.split('\n').forEach((text, index) => {
        if (index > 0) coloured.push([])
        const last = coloured.at(-1)?.at(-1)
        if (last && last.colour === inherited) last.text += text
        else if (text) coloured.at(-1)?.push({ text, colour: inherited })
      })
    }
  }
  const source = lines.map((line) => (line.length > longestLine ? '' : line)).join('\n')
  for (const node of refractor.highlight(source, language).children) walk(node)
  // A reviewer must see the real text, whatever a grammar made of it.
  return lines.map((text, index) => {
    const spans = coloured[index] ?? []
    return spans.map((span) => span.text).join('') === text ? spans : [{ text }]
  })
}
