import { appearance } from './appearance.svelte'

/**
 * Turns a feature's table of [English, Simplified Chinese] pairs into an object whose fields
 * follow the current language. A pair is two strings, or two functions with the same parameters.
 */
export function strings<T>(table: { [K in keyof T]: [english: T[K], chinese: NoInfer<T[K]>] }): T {
  const current = {} as T
  for (const key in table) {
    Object.defineProperty(current, key, { enumerable: true, get: () => table[key][appearance.chinese ? 1 : 0] })
  }
  return current
}

/** Counts in English: "1 file", "2,000 files". */
export const plural = (count: number, noun: string) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`

/** Translates a word from the engine, which may be one that this build has never heard of. */
export const translate = (table: Record<string, string>, word: string) =>
  Object.hasOwn(table, word) ? (table[word] ?? word) : word
