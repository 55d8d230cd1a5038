import { call } from '../api/call'
import { feed } from '../api/feed.svelte'
import type { Event } from '../api/types'

const firstPage = 200
const olderPage = 1000

/** A task's events: the newest, then each as it comes, and older ones on request. One component at a time may hold one. */
export class Log {
  /** Oldest first. */
  events = $state.raw<Event[]>()
  error = $state.raw<unknown>()

  /** What the feed brought before the first page did. */
  #early: Event[] = []
  #older = false

  constructor(private readonly id: string) {
    $effect(() => feed.listen({ events: (events) => this.#append(events) }, id))
    $effect(() => {
      if (feed.connections) queueMicrotask(this.load)
    })
  }

  load = async () => {
    if (this.events) return
    this.error = undefined
    try {
      const page = await this.#page(firstPage)
      this.events ??= page
      this.#append(this.#early.splice(0))
    } catch (error) {
      this.error = error
    }
  }

  async loadOlder() {
    if (!this.#older) return
    this.#older = false
    try {
      const page = await this.#page(olderPage, this.events?.[0]?.seq)
      this.events = [...page, ...(this.events ?? [])]
    } catch (error) {
      this.#older = true
      throw error
    }
  }

  async #page(limit: number, before?: number): Promise<Event[]> {
    const events = (await call('events', { id: this.id, newest: true, before, limit })).events ?? []
    this.#older = events.length === limit
    return events
  }

  #append(events: Event[]) {
    if (!this.events) return void this.#early.push(...events)
    const last = this.events.at(-1)?.seq ?? 0
    const fresh = events.filter((event) => event.seq > last && event.task === this.id)
    if (fresh.length) this.events = this.events.concat(fresh)
  }
}
