import { call } from './call'

const interval = 20_000
let told = 0

/** Tells the engine that someone is at the desk, which keeps their phone quiet. Only input causes it. */
export function notePresence() {
  if (Date.now() - told < interval) return
  told = Date.now()
  // With the engine gone there is no one to tell, and the feed says so.
  call('presence', {}).catch(() => {})
}
