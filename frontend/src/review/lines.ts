import type { Hunk } from '../api/types'
import { colour } from '../syntax/colour.svelte'
import { markWords, type Span } from '../syntax/spans'

/** One line as it is shown. It has a number in each file that it belongs to. */
export interface DiffLine {
  op: string
  text: string
  old?: number
  new?: number
  marks?: number[][] | null
  noNewline?: boolean
  /** The neighbours that it is coloured with, so that a comment or string may span lines. */
  run: Run
}

interface Run {
  lines: DiffLine[]
  colours?: Map<DiffLine, Span[] | undefined>
}

/** A row holds one line in the unified view, and the old and the new in the split view. */
export type Row = (DiffLine | undefined)[]

const runLength = 240

/** Numbers a hunk's lines. A CR that ends every one of them is only the file's line ending, and is dropped. */
export function numberLines(hunk: Hunk): DiffLine[] {
  const lines = hunk.lines ?? []
  const crlf = lines.every((line) => line.no_newline || line.text.endsWith('\r'))
  let [oldNumber, newNumber] = [hunk.old_start, hunk.new_start]
  let run: Run = { lines: [] }
  return lines.map(({ op, text, marks, no_newline }) => {
    if (run.lines.length === runLength) run = { lines: [] }
    const line: DiffLine = {
      op,
      text: crlf && !no_newline ? text.slice(0, -1) : text,
      old: op === '+' ? undefined : oldNumber++,
      new: op === '-' ? undefined : newNumber++,
      marks,
      noNewline: no_newline,
      run,
    }
    run.lines.push(line)
    return line
  })
}

/** Sets each stretch of removed lines beside the added lines that follow it. */
export function sideBySide(lines: DiffLine[]): Row[] {
  const rows: Row[] = []
  let unpaired = 0
  for (const line of lines) {
    const waiting = line.op === '+' ? rows[unpaired] : undefined
    if (waiting) {
      waiting[1] = line
      unpaired++
      continue
    }
    rows.push([line.op === '+' ? undefined : line, line.op === '-' ? undefined : line])
    if (line.op !== '-') unpaired = rows.length
  }
  return rows
}

function colourRun(run: Run, language: string | undefined): Run['colours'] {
  const colours = new Map<DiffLine, Span[] | undefined>()
  for (const [own, other] of ['-+', '+-']) {
    if (own === '-' && !run.lines.some((line) => line.op === own)) continue
    const side = run.lines.filter((line) => line.op !== other)
    const spans = colour(
      side.map((line) => line.text),
      language,
    )
    if (!spans) return
    side.forEach((line, index) => colours.set(line, spans[index]))
  }
  return colours
}

export function spansOf(line: DiffLine, language: string | undefined): Span[] {
  const spans = (line.run.colours ??= colourRun(line.run, language))?.get(line) ?? [{ text: line.text }]
  return line.marks ? markWords(spans, line.marks) : spans
}
