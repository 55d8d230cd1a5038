import type { IconName } from '../ui/icons'
import { isTyping, pressed } from './keys'
import { attempt } from './toasts.svelte'
import { endSentence } from './typing'

/** Something that a person can do: an entry of the palette or a menu, and perhaps a shortcut. */
export interface Command {
  title: string
  icon?: IconName
  shortcut?: string
  run: () => unknown
}

type Source = () => (Command | false)[]

let sources = $state.raw<Source[]>([])

/** Offers commands for as long as the calling component is on screen. `false` stands for one that does not apply now. */
export function offer(source: Source) {
  $effect(() => {
    queueMicrotask(() => (sources = [source, ...sources]))
    return () => queueMicrotask(() => (sources = sources.filter((other) => other !== source)))
  })
}

/** The commands on offer, those of the innermost screen first. */
export const commands = () => sources.flatMap((source) => source().filter((command) => command !== false))

/** Runs the command of a shortcut. A plain key is left to the field being typed in, and every key to an open dialog. */
export function dispatch(event: KeyboardEvent) {
  if (event.defaultPrevented || document.querySelector('dialog[open]')) return
  if (isTyping(event) && !event.ctrlKey && !event.metaKey && !event.altKey) return
  // A key that is held down must not approve the next request too.
  if (event.repeat && event.key === 'Enter') return
  const command = commands().find(({ shortcut }) => shortcut && pressed(event, shortcut))
  if (!command) return
  event.preventDefault()
  endSentence()
  void attempt(command.run)
}
