import { MediaQuery } from 'svelte/reactivity'
import { Stored } from './stored.svelte'

/** The config's language and theme, remembered here so that the first paint is already right. Empty follows the OS. */
export const chosen = new Stored('appearance', { language: '', theme: '' })

const systemDark = new MediaQuery('prefers-color-scheme: dark')

export const appearance = {
  get chinese() {
    return (chosen.value.language || navigator.language).startsWith('zh')
  },
  get locale() {
    return this.chinese ? 'zh-CN' : 'en'
  },
  get theme() {
    return chosen.value.theme || (systemDark.current ? 'dark' : 'light')
  },
}
