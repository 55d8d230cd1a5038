import { unauthorized } from '../lib/host'
import { pause } from '../lib/resource.svelte'
import { call, hasCode, poll } from './call'
import type { Event, Row } from './types'

export interface Listener {
  /** Tasks that changed, as they are now. */
  rows?: (rows: Row[]) => void
  /** New events of the followed task. */
  events?: (events: Event[]) => void
}

/**
 * The one stream from the engine: a long poll by cursor. Nothing is asked while nothing happens,
 * and after a lost connection it goes on from the same cursor, so nothing is missed. Whatever is
 * read once `epoch` is above 0 is at least as new as the cursor, and the feed brings the rest.
 */
class Feed {
  status = $state<'connecting' | 'online' | 'offline' | 'unauthorized'>('connecting')
  error = $state.raw<unknown>()
  /** Counts the logs followed. It moves on when the engine comes back with other data, which voids all that was read. */
  epoch = $state(0)
  /** Counts the connections made, so that what failed to load meanwhile can try again. */
  connections = $state(0)

  #cursor = Infinity
  #task: string | undefined
  #listeners: Listener[] = []
  #poll = new AbortController()

  /** Gives a listener the news, with a task's events if one is named, until the returned function is called. */
  listen(listener: Listener, task?: string): () => void {
    this.#listeners = [...this.#listeners, listener]
    if (task) {
      this.#task = task
      this.#poll.abort()
    }
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener)
      if (!this.#listeners.some((other) => other.events)) this.#task = undefined
    }
  }

  async run() {
    for (let failures = 0; ;) {
      const { signal } = (this.#poll = new AbortController())
      try {
        await (this.status === 'online' ? this.#watch(signal) : this.#connect())
        failures = 0
      } catch (error) {
        if (signal.aborted) continue
        this.status = hasCode(error, unauthorized) ? 'unauthorized' : 'offline'
        this.error = error
        await pause(Math.min(500 * 2 ** failures++, 4000))
      }
    }
  }

  async #connect() {
    const { cursor } = await call('list', { all: true, limit: 1 })
    if (cursor < this.#cursor) {
      this.#cursor = cursor
      this.epoch++
    }
    this.status = 'online'
    this.connections++
  }

  async #watch(signal: AbortSignal) {
    const { cursor, tasks, events } = await poll('watch', { after: this.#cursor, task: this.#task }, signal)
    signal.throwIfAborted()
    this.#cursor = cursor
    for (const listener of this.#listeners) {
      if (events?.length) listener.events?.(events)
      if (tasks?.length) listener.rows?.(tasks)
    }
    // A busy harness then arrives in batches, and leaves the window time to draw.
    await pause(40)
  }
}

export const feed = new Feed()
