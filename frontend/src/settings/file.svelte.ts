import { call } from '../api/call'
import { feed } from '../api/feed.svelte'
import { adopt } from '../api/preferences'
import type { Settings } from '../api/types'
import { Resource } from '../lib/resource.svelte'

/** The user's config, or with a repository their settings for it. Create it in a component. */
export class ConfigFile extends Resource<Settings> {
  #editing: Promise<unknown> = Promise.resolve()

  constructor(readonly repo?: string) {
    super(() => (feed.connections ? call('settings', { repo }) : undefined))
  }

  /** Saves values by dotted key. One that is empty removes its key, so the default holds again. */
  async set(values: Record<string, unknown>) {
    const changes = Object.fromEntries(
      Object.entries(values).map(([key, value]) => [key, value === '' ? null : (value ?? null)]),
    )
    const saved = await call('configure', { repo: this.repo, changes })
    this.put(saved)
    adopt(saved)
  }

  /** Saves what `change` makes of the settings as they are now. A list is saved whole, and the one on screen may be behind. */
  edit(change: (now: Settings) => Record<string, unknown>): Promise<void> {
    const saved = this.#editing.then(async () => this.set(change(await call('settings', { repo: this.repo }))))
    this.#editing = saved.catch(() => {}) // the caller shows it
    return saved
  }
}

/** Escapes a name for use as one part of a dotted key. */
export const keyPart = (name: string) => name.replaceAll('.', '\\.')

export const unlessEmpty = <T>(list: T[]) => (list.length ? list : null)
