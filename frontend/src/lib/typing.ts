import { composing, isTyping } from './keys'
import { common } from './strings'
import { toast } from './toasts.svelte'

/** The field in which a sentence is under way. */
let field: Element | undefined

export const endSentence = () => void (field = undefined)

/**
 * Drops the rest of a sentence whose field was taken away, as when its request was answered elsewhere.
 * Those keys would run as shortcuts, and a D and Enter would deny the next request. It must see each key first.
 */
export function guardSentence(event: KeyboardEvent) {
  const plain = event.key?.length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey
  if (isTyping(event)) {
    field = event.target as Element
  } else if (field?.isConnected === false && (plain || event.key === 'Enter')) {
    event.preventDefault()
    toast({ text: common.fieldGone })
  }
  if (!composing(event) && ['Enter', 'Escape', 'Tab'].includes(event.key)) endSentence()
}
