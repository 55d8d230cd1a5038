import { chosen } from '../lib/appearance.svelte'
import { yuanPerDollar } from '../lib/format'
import { call } from './call'
import type { Settings } from './types'

/** Takes the language, theme and exchange rate from the user's config. */
export function adopt({ user, cny_per_usd }: Settings) {
  chosen.value = { language: user?.language ?? '', theme: user?.theme ?? '' }
  yuanPerDollar.value = cny_per_usd
}

export const preferences = {
  /** A config that does not load leaves them as they were; the screen that needs it says what is wrong. */
  refresh: () => call('settings', {}).then(adopt, () => {}),
  set: (changes: { language?: string; theme?: string }) => call('configure', { changes }).then(adopt),
}
