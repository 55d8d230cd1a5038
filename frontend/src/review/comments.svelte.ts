import { on } from 'svelte/events'
import type { Comment } from '../api/types'
import { Stored } from '../lib/stored.svelte'
import type { DiffLine } from './lines'

export type Place = Pick<Comment, 'path' | 'line' | 'removed'>

export const placeOf = (path: string, line: DiffLine): Place => ({
  path,
  line: line.new ?? line.old ?? 0,
  removed: line.op === '-',
})

export const samePlace = (a: Place | undefined, b: Place) =>
  a?.line === b.line && a.path === b.path && !a.removed === !b.removed

/** The reviewer's unsent comments, which are kept as they are typed, and a verifier's findings. */
export class LineComments {
  readonly #drafts: Stored<Comment[]>
  editing = $state.raw<Place>()
  /** Whether the caret is in a comment, or in what goes with a review. */
  typing = $state(false)

  /** `earlier` is of the revision before. It shares its drafts, since it may yet finish sending them. */
  constructor(
    task: string,
    private readonly verifiers: () => Comment[],
    earlier?: LineComments,
  ) {
    this.#drafts = earlier ? earlier.#drafts : new Stored(`comments/${task}`, [])
  }

  get drafts(): Comment[] {
    return this.#drafts.value
  }

  get findings(): Comment[] {
    return this.verifiers()
  }

  get any(): boolean {
    return this.editing !== undefined || this.drafts.length > 0 || this.findings.length > 0
  }

  /** An attachment that keeps `typing` true while its text area has the focus. */
  track = (box: HTMLElement) => {
    const note = () => void (this.typing = document.activeElement === box)
    const stops = [on(box, 'focus', note), on(box, 'blur', note)]
    return () => {
      for (const stop of stops) stop()
      this.typing = false
    }
  }

  edit(place?: Place) {
    this.editing = place
  }

  /** Sets the comment on a line. Blank text removes it. */
  write(place: Place, text: string) {
    const others = this.drafts.filter((draft) => !samePlace(draft, place))
    this.#drafts.value = text.trim() ? [...others, { ...place, text }] : others
  }

  clear() {
    this.edit()
    this.#drafts.reset()
  }
}
