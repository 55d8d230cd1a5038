// Characters that draw nothing, pass for a space, or reorder their neighbours. Tab and line feed are fine.
const suspect = /[^\P{Cc}\t\n]|[^\P{Z} \u3000]|[\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]/gu
// Emoji are built with a joiner and a variation selector, which hide nothing there.
const emojiGlue =
  /(?<=\p{Emoji})\uFE0F|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})/uy

/** A run of ordinary text, or the name of one hidden character. */
export interface Piece {
  text: string
  hidden: boolean
}

function nameOf(character: string): string {
  if (character === '\r') return 'CR'
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`
}

function isEmojiGlue(text: string, at: number): boolean {
  emojiGlue.lastIndex = at
  const keycapOrPicture = text[at + 1] === '\u20E3' || text.charCodeAt(at - 1) > 0x7f
  return keycapOrPicture && emojiGlue.test(text)
}

/** Splits text so that each hidden character can be drawn as its name. */
export function reveal(text: string): Piece[] {
  const pieces: Piece[] = []
  let start = 0
  for (const { 0: character, index } of text.matchAll(suspect)) {
    if (isEmojiGlue(text, index)) continue
    if (index > start) pieces.push({ text: text.slice(start, index), hidden: false })
    pieces.push({ text: nameOf(character), hidden: true })
    start = index + character.length
  }
  if (start < text.length) pieces.push({ text: text.slice(start), hidden: false })
  return pieces
}

export const hasHidden = (text: string) => reveal(text).some((piece) => piece.hidden)
