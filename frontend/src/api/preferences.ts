import { chosen } from '../lib/appearance.svelte'
import { call } from './call'
import type { Settings } from './types'

/** Takes the language and theme from the user's config. */
export function adopt({ user }: Settings) {
  chosen.value = { language: user?.language ?? '', theme: user?.theme ?? '' }
}

export const preferences = {
  /** A config that does not load leaves them as they were; the screen that needs it says what is wrong. */
  refresh: () => call('settings', {}).then(adopt, () => {}),
  set: (changes: { language?: string; theme?: string }) => call('configure', { changes }).then(adopt),
}
