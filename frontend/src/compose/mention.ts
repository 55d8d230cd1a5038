/** The @word that ends at the caret. Chinese has no spaces, so anything but the middle of an address may come before it. */
export function mentionAt(text: string, caret: number): { start: number; query: string } | undefined {
  const query = /(?<![\w.])@([^\s@]*)$/.exec(text.slice(Math.max(0, caret - 300), caret))?.[1]
  return query === undefined ? undefined : { start: caret - query.length - 1, query }
}
