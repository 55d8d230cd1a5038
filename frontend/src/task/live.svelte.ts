import { call } from '../api/call'
import { feed } from '../api/feed.svelte'
import type { Row, Task } from '../api/types'

/** One task, kept current by the feed. Create it in a component. */
export class LiveTask {
  task = $state.raw<Task>()
  error = $state.raw<unknown>()
  dialog = $state<'retry' | 'resume' | 'rewind' | 'open'>()

  #reading: Promise<void> = Promise.resolve()
  #queued: Promise<void> | undefined

  constructor(private readonly id: string) {
    $effect(() => {
      if (!feed.connections) return
      void this.refresh()
      const concerns = (row: Row) => row.id === (this.task?.id ?? id) || row.parent === id
      return feed.listen({ rows: (rows) => rows.some(concerns) && void this.refresh() })
    })
  }

  /** Reads the task again. Reads take turns, so none is overtaken, and any number of calls meanwhile share the next. */
  refresh = (): Promise<void> =>
    (this.#queued ??= this.#reading =
      this.#reading.then(async () => {
        this.#queued = undefined
        try {
          this.task = await call('show', { id: this.id })
          this.error = undefined
        } catch (error) {
          this.error = error
        }
      }))

  /** Waits for a command, then shows what became of the task, whether or not it was refused. */
  async after<T>(command: Promise<T>): Promise<T> {
    try {
      return await command
    } finally {
      await this.refresh()
    }
  }

  /** Runs a command that needs nothing but the task. */
  act(op: 'cancel' | 'resume' | 'resolve' | 'discard' | 'undo') {
    return this.after(call(op, { id: this.id }))
  }
}
