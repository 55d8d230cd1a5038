import { call } from '../api/call'
import type { Changes, File, Pick, Task } from '../api/types'
import { Stored } from '../lib/stored.svelte'
import { messageOf } from '../lib/toasts.svelte'
import { isFinished, isLandable } from '../task/states'
import { LineComments } from './comments.svelte'
import { FileDiff, type Gap } from './file.svelte'
import { inTreeOrder } from './tree'

export const layout = new Stored('review', { split: false, tree: true })

/** A viewed mark, or a choice of what to land, holds only while the file is the one that was seen. */
const version = (file: File) => `${file.old_blob?.slice(0, 12)}${file.new_blob?.slice(0, 12)}`

/** What the reviewer has changed of the landing: its message, and each file that is not to land whole. */
interface Landing {
  message?: string
  files: Record<string, { version: string; kept?: number[] }>
}

/** One revision of a task's change, and what the reviewer has done with it. Hunks load as they come into view. */
export class Review {
  task: Task
  readonly files: FileDiff[]
  readonly comments: LineComments
  /** The line that the keyboard is on: a row of the block with this key. */
  cursor = $state.raw<{ key: string; row: number }>()
  /** The commit message, as far as it has been edited. */
  message: string
  readonly #viewed: Stored<Record<string, string>>
  readonly #landing: Stored<Landing>
  readonly #blobs: Record<string, string> = {}

  constructor(
    task: Task,
    readonly changes: Changes,
    earlier?: Review,
  ) {
    this.task = $state.raw(task)
    this.#landing = new Stored(`landing/${task.id}`, { files: {} })
    const before: Landing = isFinished(task) ? { files: {} } : this.#landing.value
    this.message = $state(before.message ?? changes.message.trim())
    this.#viewed = new Stored(`viewed/${task.id}`, {})
    this.comments = new LineComments(task.id, () => this.task.findings ?? [], earlier?.comments)
    const split = () => layout.value.split
    this.files = inTreeOrder(changes.files ?? []).map(
      (file) => new FileDiff(file, file.role === 'lock' || this.isViewed({ file }), split),
    )
    for (const diff of this.files) {
      const chosen = before.files[diff.file.path]
      if (chosen?.version === version(diff.file)) diff.kept = chosen.kept
    }
  }

  get landable(): boolean {
    return isLandable(this.task)
  }

  /** What is ticked, or nothing when that is the whole change. */
  get picks(): Pick[] | undefined {
    if (this.files.every((diff) => !diff.kept)) return
    return this.files.flatMap((diff) => diff.pick ?? [])
  }

  /** Stores the ticks and the message, in an effect. Without them a look at another task would bring back all that was left out. */
  remember() {
    if (isFinished(this.task)) return this.#landing.reset()
    const partial = this.files.filter(({ kept }) => kept)
    this.#landing.value = {
      message: this.message.trim() && this.message !== this.changes.message.trim() ? this.message : undefined,
      files: Object.fromEntries(partial.map(({ file, kept }) => [file.path, { version: version(file), kept }])),
    }
  }

  /** Drops what was kept of this review, which would otherwise fill the page's storage task by task. */
  forget() {
    this.comments.clear()
    this.#viewed.reset()
  }

  isViewed({ file }: { file: File }): boolean {
    return this.#viewed.value[file.path] === version(file)
  }

  toggleViewed(diff: FileDiff) {
    diff.folded = !this.isViewed(diff)
    this.#viewed.value = { ...this.#viewed.value, [diff.file.path]: diff.folded ? version(diff.file) : '' }
  }

  /** Fetches the hunks of those files that have not been asked for. */
  async load(diffs: FileDiff[]) {
    const wanted = diffs.filter((diff) => !diff.requested)
    if (!wanted.length) return
    for (const diff of wanted) diff.requested = true
    try {
      const contents = await call('contents', { id: this.task.id, files: wanted.map((diff) => diff.file) })
      // One call has a limit of its own, so a file is too large only if it is so with nothing taken before it.
      const someFit = contents?.some((content) => !content.too_large)
      wanted.forEach((diff, index) => {
        const content = contents?.[index]
        Object.assign(diff, someFit && content?.too_large ? { requested: false } : { content, error: '' })
      })
    } catch (error) {
      for (const diff of wanted) Object.assign(diff, { requested: false, error: messageOf(error) })
      return
    }
    await this.load(wanted)
  }

  async loadAll(signal: AbortSignal) {
    const batch = 1000
    const diffs = this.files.filter((diff) => diff.hasLines)
    for (let at = 0; at < diffs.length && !signal.aborted; at += batch) await this.load(diffs.slice(at, at + batch))
  }

  /** One side of a file, in base64. */
  async blob(id: string): Promise<string> {
    return (this.#blobs[id] ??= (await call('blob', { id: this.task.id, blob: id })) ?? '')
  }

  async expand(diff: FileDiff, gap: Gap, by: number) {
    const bytes = Uint8Array.from(atob(await this.blob(diff.file.new_blob ?? '')), (byte) => byte.charCodeAt(0))
    diff.expand(gap, by, new TextDecoder().decode(bytes))
  }
}

let last: Review | undefined

/** The review of a task's work as it is now. Coming back to the same revision finds it as it was left. */
export async function openReview(task: Task, signal: AbortSignal): Promise<Review> {
  const changes = await call('changes', { id: task.id }, signal)
  if (last?.task.id !== task.id) last = undefined
  const same = JSON.stringify(last?.changes.files) === JSON.stringify(changes.files)
  if (!last || last.changes.revision !== changes.revision || !same) last = new Review(task, changes, last)
  return last
}
