import { expect, test } from 'vitest'
import { reveal } from './hidden'

const shown = (text: string) =>
  reveal(text)
    .map((piece) => (piece.hidden ? `<${piece.text}>` : piece.text))
    .join('')

test.each([
  ['rm \u202Efdp.exe', 'rm <U+202E>fdp.exe'],
  ['ad\u200Bmin\u2066', 'ad<U+200B>min<U+2066>'],
  ['ls\rrm -rf', 'ls<CR>rm -rf'],
  ['a\u00A0b\u3164\x1b[8m', 'a<U+00A0>b<U+3164><U+001B>[8m'],
  ['hi\u{E0041}', 'hi<U+E0041>'],
  ['a\u200Db 1\uFE0F', 'a<U+200D>b 1<U+FE0F>'],
])('%j is made visible', (text, want) => expect(shown(text)).toBe(want))

test.each(['tabs\tand\nlines', '中文，全角\u3000空格', '👩‍💻 ❤️ 👨🏽‍🚀 1️⃣ ❤️‍🔥', 'שלום é'])('%j is left alone', (text) =>
  expect(shown(text)).toBe(text),
)
