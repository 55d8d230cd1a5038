import type { Content, File, Pick } from '../api/types'
import { languageOf } from '../syntax/colour.svelte'
import { numberLines, sideBySide, type DiffLine, type Row } from './lines'

/** Unchanged lines before a hunk or after the last, and how many are shown at each end. */
export interface Gap {
  /** Also the index of the hunk below it. */
  index: number
  oldStart: number
  newStart: number
  length: number
  top: number
  bottom: number
}

/** One entry of the virtual list. Lines come in blocks, which keeps the list short. */
export type Item = { key: string; diff: FileDiff } & (
  | { kind: 'header' | 'loading' | 'note' | 'image' | 'end' }
  | { kind: 'gap'; gap: Gap; hidden: number; section?: string }
  | { kind: 'lines'; rows: Row[]; hunk?: number }
)

const blockRows = 24

/** One changed file, and what the reviewer has done with it. */
export class FileDiff {
  content = $state.raw<Content>()
  error = $state('')
  folded: boolean
  /** The hunks that land, unless they all do. */
  kept = $state.raw<number[]>()
  requested = false
  #shown = $state.raw<Record<number, { top: number; bottom: number }>>({})
  #text: string[] = []

  constructor(
    readonly file: File,
    folded: boolean,
    private readonly split: () => boolean,
  ) {
    this.folded = $state(folded)
  }

  readonly language = $derived.by(() => languageOf(this.file.path))
  readonly hunks = $derived((this.content?.hunks ?? []).map(numberLines))
  readonly items = $derived.by(() => [this.#item('header'), ...(this.folded ? [] : this.#body()), this.#item('end')])

  get hasLines(): boolean {
    return !this.file.binary && this.file.added + this.file.removed > 0
  }

  get included(): boolean {
    return this.kept?.length !== 0
  }

  /** What to land of this file, if anything. */
  get pick(): Pick | undefined {
    return this.included ? { path: this.file.path, file: true, hunks: this.kept } : undefined
  }

  include(included: boolean) {
    this.kept = included ? undefined : []
  }

  keeps(hunk: number): boolean {
    return this.kept?.includes(hunk) ?? true
  }

  toggleHunk(hunk: number) {
    const kept = [...this.hunks.keys()].filter((other) => this.keeps(other) !== (other === hunk))
    this.kept = kept.length < this.hunks.length ? kept : undefined
  }

  /** Shows more of a gap beside each hunk that it touches. `text` is the whole new file. */
  expand(gap: Gap, by: number, text: string) {
    this.#text = text.split(/\r?\n/)
    const top = gap.index === 0 ? 0 : Math.min(gap.top + by, gap.length - gap.bottom)
    const bottom = gap.index === this.hunks.length ? 0 : Math.min(gap.bottom + by, gap.length - top)
    this.#shown = { ...this.#shown, [gap.index]: { top, bottom } }
  }

  #item(kind: 'header' | 'loading' | 'note' | 'image' | 'end'): Item {
    return { kind, key: `${kind}:${this.file.path}`, diff: this }
  }

  #body(): Item[] {
    const picture = this.file.role === 'image' && this.file.old_blob !== this.file.new_blob
    const head = picture ? [this.#item('image')] : []
    if (!this.hasLines && picture) return head
    if (!this.hasLines || this.error || this.content?.too_large) return [...head, this.#item('note')]
    if (!this.content) return [...head, this.#item('loading')]

    let [oldStart, newStart] = [1, 1]
    const hunks = this.content.hunks ?? []
    const end = this.content.new_lines + 1
    const sections = [...hunks, undefined].flatMap((hunk, index) => {
      const length = Math.max(0, (hunk?.new_start ?? end) - newStart)
      const gap = { index, oldStart, newStart, length, top: 0, bottom: 0, ...this.#shown[index] }
      const lines = this.hunks[index] ?? []
      oldStart = (lines.findLast((line) => line.old)?.old ?? 0) + 1
      newStart = (lines.findLast((line) => line.new)?.new ?? 0) + 1
      return [...this.#gap(gap, hunk?.section), ...this.#blocks(lines, index)]
    })
    return [...head, ...sections]
  }

  #gap(gap: Gap, section?: string): Item[] {
    const hidden = gap.length - gap.top - gap.bottom
    const choosable = this.hunks.length > 1 && gap.index < this.hunks.length
    const bar: Item = { kind: 'gap', key: `gap:${gap.index}:${this.file.path}`, diff: this, gap, hidden, section }
    return [
      ...this.#context(gap, 0, gap.top),
      ...(hidden > 0 || choosable ? [bar] : []),
      ...this.#context(gap, gap.length - gap.bottom, gap.length),
    ]
  }

  #context({ oldStart, newStart }: Gap, from: number, to: number): Item[] {
    const lines = this.#text.slice(newStart - 1 + from, newStart - 1 + to).map((text) => ({ op: ' ', text }))
    return this.#blocks(numberLines({ old_start: oldStart + from, new_start: newStart + from, lines }))
  }

  #blocks(lines: DiffLine[], hunk?: number): Item[] {
    const all = this.split() ? sideBySide(lines) : lines.map((line) => [line])
    const blocks: Item[] = []
    for (let at = 0; at < all.length; at += blockRows) {
      const rows = all.slice(at, at + blockRows)
      const first = rows[0]?.find(Boolean)
      blocks.push({ kind: 'lines', key: `${first?.old}:${first?.new}:${this.file.path}`, diff: this, rows, hunk })
    }
    return blocks
  }
}

/** An item's likely height in pixels, before it has been rendered. */
export function estimate(item: Item): number {
  const line = 20
  if (item.kind === 'lines') return item.rows.length * line
  if (item.kind === 'loading') return Math.min(item.diff.file.added + item.diff.file.removed + 6, 5000) * line
  return { header: 38, note: 52, image: 220, gap: 28, end: 13 }[item.kind]
}
