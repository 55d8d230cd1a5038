const mac = /Mac/.test(navigator.userAgent)

/** Whether a key belongs to an input method. WebKit ends the composition first, and marks that Enter with 229. */
export const composing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229

/** Whether a key press is the shortcut, written like "mod+k", "shift+a" or "j". Mod is ⌘ on a Mac and Ctrl elsewhere. */
export function pressed(event: KeyboardEvent, shortcut: string): boolean {
  const parts = shortcut.split('+')
  const key = parts.at(-1) ?? ''
  const mod = parts.includes('mod')
  // A symbol may need Shift on one layout and not on another.
  const shiftMatters = /^[a-z]/.test(key)
  return (
    !composing(event) &&
    // Autofill sends key events that have no key.
    event.key?.toLowerCase() === key &&
    // On a Mac, Ctrl+K and Ctrl+F edit text.
    event.ctrlKey === (mod && !mac) &&
    event.metaKey === (mod && mac) &&
    event.altKey === parts.includes('alt') &&
    (!shiftMatters || event.shiftKey === parts.includes('shift'))
  )
}

/** A key handler that runs the action of whichever shortcut was pressed, and keeps that key to itself. */
export const onKeys = (actions: Record<string, (() => unknown) | undefined>) => (event: KeyboardEvent) => {
  const action = Object.entries(actions).find(([shortcut]) => pressed(event, shortcut))?.[1]
  if (!action) return
  event.preventDefault()
  event.stopPropagation()
  action()
}

const names: Record<string, string> = {
  mod: mac ? '⌘' : 'Ctrl',
  alt: mac ? '⌥' : 'Alt',
  shift: '⇧',
  enter: '↵',
  arrowup: '↑',
  arrowdown: '↓',
}

export const shortcutLabel = (shortcut: string) =>
  shortcut
    .split('+')
    .map((part) => names[part] ?? part.toUpperCase())
    .join(mac ? '' : ' ')

export const isTyping = ({ target }: Event) =>
  target instanceof Element && target.matches('textarea, select, input:not([type=checkbox], [type=radio])')

/** An attachment that gives its element the focus. */
export const autofocus = (element: HTMLElement) => element.focus({ preventScroll: true })
