import { call, poll } from '../api/call'
import type { Chats, ChatStatus } from '../api/types'

export const isPairing = ({ pairing }: ChatStatus) => !!pairing && !['paired', 'failed'].includes(pairing.step)

/** Whether something that should have reached the phone has not, or could not. */
export const inTrouble = (chat: ChatStatus) => chat.state === 'failing' || !!chat.failure || chat.undelivered > 0

/** How the chats stand. */
class PairedChats {
  #latest = $state.raw<Chats>()
  error = $state.raw<unknown>()
  all = $derived(this.#latest?.chats ?? undefined)

  take = (chats: Chats) => {
    if (chats.version > (this.#latest?.version ?? 0)) this.#latest = chats
  }

  /** Asks once, as when the page has come back into view. */
  refresh = () =>
    call('chats', {}).then(this.take, (error: unknown) => {
      this.error = error
    })

  /** Keeps up with the engine, in an effect. A browser allows few connections, so none is held while nothing is paired. */
  follow() {
    if (!this.#latest || !this.all?.some((chat) => chat.state !== 'unpaired' || isPairing(chat))) return
    const following = new AbortController()
    // With the engine gone, the feed reconnects and this is refreshed.
    poll('chats', { after: this.#latest.version }, following.signal).then(this.take, () => {})
    return () => following.abort()
  }
}

export const chats = new PairedChats()
