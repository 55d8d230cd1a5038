import { appearance } from '../lib/appearance.svelte'
import { money, yuanPerDollar } from '../lib/format'
import { strings, translate } from '../lib/i18n'
import { stateNames } from '../lib/strings'
import type { inChinese, Wording } from './translate'

/** The engine names the command that is the way on. Here that is a button. */
const buttons = strings({
  'troika resume': ['Resume', '继续'],
  'troika resume --budget': ['Resume with new limits', '调整限额后继续'],
  'troika retry': ['Try another', '换一个重试'],
  'troika reply': ['Follow up', '追问'],
  'troika cancel': ['Stop', '停止'],
  'troika undo': ['Undo', '撤销'],
  'troika land --anyway': ['Land anyway', '仍然合入'],
  'troika doctor --live': ['Try a tiny task', '试运行一个小任务'],
  'troika land --now': ['Land now', '立即合入'],
})

const wording: Wording = {
  price(text) {
    // The dollars are already rounded, so a third decimal would be made up.
    const yuan = Number((Number(/^\$([\d.]+)$/.exec(text)?.[1]) * yuanPerDollar.value).toFixed(2))
    return yuan ? money(yuan, 'cny') : text
  },
  state: (word) => translate(stateNames, word),
}

// The phrases are left out of the first paint, and never loaded in English.
let toChinese = $state.raw<typeof inChinese>()
export const loadChinese = async () => (toChinese = (await import('./translate')).inChinese)

/** Only a plain word gets a capital, and not a name or a path. */
const capitalized = (words: string) =>
  words.replace(
    /^(?:the|there|no|not|it|its|this|that|a|an|task|you|your) /,
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  )

/** Something that the engine said, as the window says it. */
export function forReader(text: string): string {
  const said = appearance.chinese && toChinese ? toChinese(text, wording) : text
  return capitalized(said).replace(/`(troika [^`\n]+)`/g, (whole, command: string) =>
    Object.hasOwn(buttons, command) ? `“${translate(buttons, command)}”` : whole,
  )
}
