import type { Options } from '../api/types'
import { Stored } from '../lib/stored.svelte'
import { t } from './strings'

const imageTypes = ['image/png', 'image/jpeg', 'image/gif', 'image/webp']
const largestImage = 10 << 20

/** The task being written. Each part is kept apart, so that a large image cannot crowd out the text. */
export const draft = {
  text: new Stored('draft/text', ''),
  repo: new Stored('draft/repo', ''),
  options: new Stored<Options>('draft/options', {}),
  /** Data URLs. */
  images: new Stored<string[]>('draft/images', []),
}

export const acceptedImages = imageTypes.join(',')

export function setOptions(changes: Options) {
  draft.options.value = { ...draft.options.value, ...changes }
}

export async function attach(files: File[]) {
  for (const file of files) {
    if (!imageTypes.includes(file.type) || file.size > largestImage) throw new Error(t.badImage(file.name))
    const url = await new Promise<string>((resolve, reject) => {
      const reader = new FileReader()
      reader.onload = () => resolve(String(reader.result))
      reader.onerror = () => reject(reader.error)
      reader.readAsDataURL(file)
    })
    draft.images.value = [...draft.images.value, url]
  }
}

/** The draft as the engine takes it. */
export const submission = () => ({
  ...draft.options.value,
  repo: draft.repo.value,
  text: draft.text.value,
  images: draft.images.value.map((url) => url.slice(url.indexOf(',') + 1)),
})

export function clearDraft() {
  for (const part of [draft.text, draft.options, draft.images]) part.reset()
}
