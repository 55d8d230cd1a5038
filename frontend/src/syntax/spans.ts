/** A run of one line's text in one colour. `marked` is a changed word. */
export interface Span {
  text: string
  colour?: string
  marked?: boolean
}

/** Cuts a line's spans at the edges of its changed words, which are sorted offsets into the line. */
export function markWords(spans: Span[], marks: readonly (readonly number[])[]): Span[] {
  const edges = marks.flat()
  const cut: Span[] = []
  let at = 0
  let passed = 0
  for (const { text, colour } of spans) {
    for (let from = 0; from < text.length;) {
      while ((edges[passed] ?? Infinity) <= at + from) passed++
      const to = Math.min(text.length, (edges[passed] ?? Infinity) - at)
      cut.push({ text: text.slice(from, to), colour, marked: passed % 2 === 1 })
      from = to
    }
    at += text.length
  }
  return cut
}
