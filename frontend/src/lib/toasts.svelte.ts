import type { Command } from './commands.svelte'

export interface Toast {
  text: string
  failed?: boolean
  action?: Command
}

export const toasts = $state<{ current?: Toast }>({})

let timer: ReturnType<typeof setTimeout> | undefined

/** Shows one message at a time. A failure stays until it is dismissed. */
export function toast(next?: Toast) {
  clearTimeout(timer)
  toasts.current = next
  if (next && !next.failed) timer = setTimeout(toast, next.action ? 10_000 : 4000)
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error))

/** Runs what the user asked for, and shows why if it fails. */
export async function attempt<T>(action: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await action()
  } catch (error) {
    toast({ text: messageOf(error), failed: true })
  }
}
