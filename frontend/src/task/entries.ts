import type { Event } from '../api/types'

/** One row of the timeline: an event, with what settled it. */
export interface Entry {
  event: Event
  /** A call's result. */
  result?: Event
  /** The request to allow this call, or else its answer. */
  approval?: Event
  /** It goes on from what was said just before, as when a program's output comes a line at a time. */
  continued?: boolean
  /** It is by another attempt than what came before, as when rivals work at once. */
  switched?: boolean
}

/** The header and the approval card already show these. */
const passingStates = ['queued', 'running', 'checking', 'waiting']

/** Gathers each call with its result, and with the request and answer that were about it. */
export function fold(events: Event[]): Entry[] {
  const entries: Entry[] = []
  const calls = new Map<string, Entry>()
  const requests = new Map<string | undefined, Entry>()
  const callKey = ({ attempt, call }: Event) => `${attempt}/${call}`
  let attempt: number | undefined
  function add(event: Event): Entry {
    const switched = !!attempt && !!event.attempt && event.attempt !== attempt && event.kind !== 'routed'
    const continued = !switched && event.kind === 'said' && entries.at(-1)?.event.kind === 'said'
    const entry = { event, continued, switched }
    attempt = event.attempt ?? attempt
    entries.push(entry)
    return entry
  }
  const callAbout = (request: Event) =>
    entries
      .slice(-8)
      .filter(({ event }) => !request.attempt || event.attempt === request.attempt)
      .find(
        ({ event, result, approval }) => event.kind === 'called' && event.text === request.text && !result && !approval,
      )

  for (const event of events) {
    const call = event.kind === 'tool_result' && event.call ? calls.get(callKey(event)) : undefined
    if (call && !call.result) {
      call.result = event
    } else if (event.kind === 'called') {
      calls.set(callKey(event), add(event))
    } else if (event.kind === 'asked' || event.kind === 'answered') {
      const entry = requests.get(event.call) ?? callAbout(event) ?? add(event)
      entry.approval = event
      if (event.call) requests.set(event.call, entry)
    } else if (event.kind !== 'state' || !passingStates.includes(event.text)) {
      add(event)
    }
  }
  return entries
}

/** A row's likely height in pixels, before it has been rendered. */
export const estimate = ({ event, continued }: Entry) =>
  event.kind === 'said' || event.kind === 'prompt' ? (continued ? 0 : 20) + Math.ceil(event.text.length / 90) * 22 : 28

// eslint-disable-next-line no-control-regex -- these are the control sequences of a terminal
const terminalCodes = /\x1b\[[0-9;?]*[A-Za-z]/g

/** A program's output without its terminal colours. */
export const plainOutput = (text: string) => text.replace(terminalCodes, '').trimEnd()
