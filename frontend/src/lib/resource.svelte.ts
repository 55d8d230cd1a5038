import { hasCode } from '../api/call'
import { unreachable } from './host'

/**
 * A value from the engine. It is fetched again when anything that `load` reads before its first
 * await changes. The last value stays meanwhile, so nothing flashes. Create it in a component.
 */
export class Resource<T> {
  value = $state.raw<T>()
  error = $state.raw<unknown>()
  loading = $state(true)
  #round = $state(0)

  constructor(load: (signal: AbortSignal) => Promise<T> | undefined) {
    $effect(() => {
      void this.#round
      const controller = new AbortController()
      const settle = (value: T | undefined, error?: unknown) => {
        if (controller.signal.aborted) return
        this.value = value
        this.error = error
        this.loading = false
      }
      this.loading = true
      Promise.resolve(load(controller.signal)).then(settle, (error) =>
        // What is on screen stays while the engine is away.
        settle(hasCode(error, unreachable) ? this.value : undefined, error),
      )
      return () => controller.abort()
    })
  }

  reload = () => void this.#round++

  /** Shows what a change answered. A load that is under way may be older, so it starts again. */
  put(value: T) {
    this.value = value
    if (this.loading) this.reload()
  }
}

/** Waits, unless the signal aborts first. At the start of a Resource's load, it debounces typing. */
export const pause = (ms: number, signal?: AbortSignal) =>
  new Promise<void>((resolve, reject) => {
    setTimeout(() => (signal?.aborted ? reject(signal.reason) : resolve()), ms)
  })
