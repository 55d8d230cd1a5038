import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { phrases } from './phrases'
import { inChinese } from './translate'

test.each([
  [
    'Starting cheap, since the checks guard the result: about 85% to succeed for $0.01 (from 1 task); a/b is next if the checks fail',
    '有检查把关，所以先用便宜的：成功率约 85%，费用约 $0.01（基于 1 个任务）；若检查失败则改用 a/b',
  ],
  [
    'Sent here by rule 2 (has_tag: ui): about 70% to succeed (no record yet)',
    '由规则 2（has_tag: ui）指定：成功率约 70%（暂无记录）',
  ],
  ['the checks failed: `make test; true`', '检查失败：`make test; true`'],
  ['something new: as it was; whole', 'something new: as it was; whole'],
])('%s', (english, chinese) => expect(inChinese(english)).toBe(chinese))

test('the engine still says each phrase', () => {
  const source = ['../router', '../bridges/harness', '../bridges/toolbox']
    .flatMap((root) => readdirSync(root, { recursive: true, encoding: 'utf8' }).map((path) => `${root}/${path}`))
    .filter((path) => path.endsWith('.go') && !path.endsWith('_test.go'))
    .map((path) => readFileSync(path, 'utf8'))
    .join('')
  const pieces = Object.keys(phrases).flatMap((phrase) => phrase.split('{}').map((piece) => piece.replace(/^:? /, '')))
  expect(
    pieces.filter((piece) => !source.includes(piece)),
    'reword these in phrases.ts',
  ).toEqual([])
})
