import { expect, test } from 'vitest'
import { markWords } from '../syntax/spans'
import { numberLines, sideBySide } from './lines'
import { inTreeOrder, treeRows } from './tree'

const hunk = (...lines: string[]) =>
  numberLines({
    old_start: 10,
    new_start: 20,
    lines: lines.map((line) => ({ op: line.charAt(0), text: line.slice(1) })),
  })

test('the split view pairs removed lines with the added ones that follow', () => {
  const rows = sideBySide(hunk('+a', '-b', '-c', '+d', ' e', '-f', '+g', '+h'))
  expect(
    rows.map(([left, right]) => `${left?.old ?? ''}${left?.text ?? ''}|${right?.new ?? ''}${right?.text ?? ''}`),
  ).toEqual(['|20a', '10b|21d', '11c|', '12e|22e', '13f|23g', '|24h'])
})

test('a CRLF file reads like any other, but a change of line ending stays visible', () => {
  expect(hunk(' a\r', '-b\r', '+c\r').map((line) => line.text)).toEqual(['a', 'b', 'c'])
  expect(hunk('-b', '+b\r').map((line) => line.text)).toEqual(['b', 'b\r'])
})

test('word marks cut across colours', () => {
  const spans = [{ text: 'let', colour: 'keyword' }, { text: ' x = 1' }]
  const marks = [
    [2, 5],
    [8, 99],
  ]
  expect(markWords(spans, marks).map(({ text, marked }) => (marked ? `[${text}]` : text))).toEqual([
    'le',
    '[t]',
    '[ x]',
    ' = ',
    '[1]',
  ])
})

test('the tree puts folders first, joins a chain of them, and leaves out what is closed', () => {
  const files = inTreeOrder(['z.md', 'a/b/c/x.go', 'a/b/c/d/y.go', 'a.txt', 'docs/i.md'].map((path) => ({ path })))
  const rows = treeRows(
    files,
    (file) => file.path,
    (folder) => folder === 'docs/',
  )
  expect(rows.map((row) => ' '.repeat(row.depth) + row.name)).toEqual([
    'a/b/c',
    ' d',
    '  y.go',
    ' x.go',
    'docs',
    'a.txt',
    'z.md',
  ])
})
