import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { phrases } from './phrases'
import { inChinese } from './translate'

test.each([
  [
    'Starting cheap, since the checks guard the result: about 85% to succeed for $0.01 (from 1 task); a/b is next if the checks fail',
    '有检查把关，所以先用便宜的：成功率约 85%，费用约 ($0.01)（基于 1 个任务）；若检查失败则改用 a/b',
  ],
  [
    'Sent here by rule 2 (has_tag: ui): about 70% to succeed (no record yet)',
    '由规则 2（has_tag: ui）指定：成功率约 70%（暂无记录）',
  ],
  ['the checks failed: `make test; true`', '检查失败：`make test; true`'],
  [
    'the setup command `a; b: c` failed; mend it, then `troika resume`:\nland it',
    '准备命令 `a; b: c` 失败；修好后请点`troika resume`：\nland it',
  ],
  ['budget: "x" is not an amount of money; and news', '预算："x" 不是金额；and news'],
  ['something new: as it was; whole', 'something new: as it was; whole'],
])('%s', (english, chinese) => expect(inChinese(english, { price: (text) => `(${text})` })).toBe(chinese))

/** Phrases that the engine puts together from parts, with `{}` at the joints. A harness's own have no source here. */
const assembled: Record<string, string> = {
  'This command requires approval': '',
  'the change overlaps your staged lines in {}: commit or unstage them and try again':
    'the change overlaps your staged lines{}: commit or unstage them and try again',
  "this desktop runs Wayland, which lets no program find another's window or check its focus. {}":
    "this desktop runs Wayland, which lets no program find another's window or check its focus",
  'unknown key {}': 'unknown {}key{}',
  'that request was already allowed by {} ({})': 'that request was already {}allowed{} by {}',
  'that request was already denied by {} ({})': 'that request was already {}denied{} by {}',
}

test('the Chinese has a place for each value', () => {
  const places = (text: string) => text.match(/\{\w*\}/g)?.length ?? 0
  expect(Object.entries(phrases).filter(([english, chinese]) => places(chinese) > places(english))).toEqual([])
})

test('the engine still says each phrase', () => {
  const source = ['router', 'worktree', 'credentials', 'bridges', 'automation', 'app/api']
    .flatMap((root) =>
      readdirSync(`../${root}`, { recursive: true, encoding: 'utf8' }).map((path) => `../${root}/${path}`),
    )
    .filter((path) => path.endsWith('.go') && !path.endsWith('_test.go'))
    .map((path) => readFileSync(path, 'utf8'))
    .join('')
  const inSource = (piece: string, befores: string[], afters: string[]) =>
    befores.some((before) => afters.some((after) => source.includes(before + piece + after)))
  const said = (phrase: string) => {
    const pieces = (assembled[phrase] ?? phrase).split('{}').map((piece) => piece.replace(/^:? /, ''))
    // A phrase must also start and end where a clause does, or words were added to it.
    return pieces.every(
      (piece, at) =>
        !piece ||
        inSource(
          piece,
          at === 0 && /^\w/.test(phrase) ? ['"', '; ', ': ', '('] : [''],
          at === pieces.length - 1 ? ['"', ';', ':', ')', '%', '\\n'] : [''],
        ),
    )
  }
  expect(
    Object.keys(phrases).filter((phrase) => !said(phrase)),
    'reword these in src/api/phrases',
  ).toEqual([])
})
