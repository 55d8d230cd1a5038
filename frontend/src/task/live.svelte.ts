import { call } from '../api/call'
import { feed } from '../api/feed.svelte'
import type { Event, Task } from '../api/types'

const firstPage = 200
const olderPage = 1000

/** One task and its timeline, kept current by the feed. Create it in a component. */
export class LiveTask {
  task = $state.raw<Task>()
  error = $state.raw<unknown>()
  /** The newest events, oldest first. `older` says that there are more before them. */
  events = $state.raw<Event[]>()
  older = $state(false)
  dialog = $state<'retry' | 'resume' | 'rewind' | 'open'>()

  #early: Event[] = []
  #asked = 0
  #shown = 0
  #loadingOlder = false

  constructor(private readonly id: string) {
    $effect(() => {
      if (!feed.epoch) return
      const rows = (changed: { id: string; parent?: string }[]) => {
        if (changed.some((row) => row.id === id || row.parent === id)) void this.refresh()
      }
      return feed.listen({ rows, events: (events) => this.#append(events) }, id)
    })
    $effect(() => {
      if (feed.connections) queueMicrotask(this.load)
    })
  }

  load = async () => {
    this.error = undefined
    await Promise.all([this.refresh(), this.events ?? this.#loadNewest().catch((error) => (this.error = error))])
  }

  /** Reads the task again. A reply that is overtaken by a later one is dropped. */
  async refresh() {
    const ticket = ++this.#asked
    try {
      const task = await call('show', { id: this.id })
      if (ticket > this.#shown) [this.task, this.#shown] = [task, ticket]
    } catch (error) {
      this.error = error
    }
  }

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

  async loadOlder() {
    if (!this.older || this.#loadingOlder) return
    this.#loadingOlder = true
    try {
      const page = await this.#page(olderPage, this.events?.[0]?.seq)
      this.events = [...page, ...(this.events ?? [])]
    } finally {
      this.#loadingOlder = false
    }
  }

  async #page(limit: number, before?: number): Promise<Event[]> {
    const events = (await call('events', { id: this.id, newest: true, before, limit })).events ?? []
    this.older = events.length === limit
    return events
  }

  async #loadNewest() {
    const page = await this.#page(firstPage)
    this.events ??= page
    this.#append(this.#early.splice(0))
  }

  #append(events: Event[]) {
    if (!this.events) return void this.#early.push(...events)
    const last = this.events.at(-1)?.seq ?? 0
    const fresh = events.filter((event) => event.seq > last && event.task === this.id)
    if (fresh.length) this.events = this.events.concat(fresh)
  }
}
