import type { Event } from '../api/types'

/** One row of the timeline: an event, with the result or answer that settled it. */
export interface Entry {
  event: Event
  outcome?: Event
}

const openers: Record<string, string> = { tool_result: 'called', answered: 'asked' }
/** The header and the approval card already show these. */
const passingStates = ['queued', 'running', 'checking', 'waiting']

export function fold(events: Event[]): Entry[] {
  const entries: Entry[] = []
  const open = new Map<string, Entry>()
  for (const event of events) {
    if (event.kind === 'state' && passingStates.includes(event.text)) continue
    const opener = openers[event.kind]
    const settled = opener && event.call ? open.get(opener + event.call) : undefined
    if (settled) {
      settled.outcome = event
      open.delete(`${opener}${event.call}`)
      continue
    }
    const entry = { event }
    entries.push(entry)
    if (event.call && !opener) open.set(event.kind + event.call, entry)
  }
  return entries
}

/** A row's likely height in pixels, before it has been rendered. */
export const estimate = ({ event }: Entry) =>
  event.kind === 'said' || event.kind === 'prompt' ? 40 + Math.ceil(event.text.length / 90) * 22 : 28

// eslint-disable-next-line no-control-regex -- these are the control sequences of a terminal
const terminalCodes = /\x1b\[[0-9;?]*[A-Za-z]/g

/** A program's output without its terminal colours. */
export const plainOutput = (text: string) => text.replace(terminalCodes, '').trimEnd()
