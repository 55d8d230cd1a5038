import { expect, test } from 'vitest'
import { mentionAt } from './mention'

test.each([
  ['@', { start: 0, query: '' }],
  ['fix @src/a.ts', { start: 4, query: 'src/a.ts' }],
  ['修复@登录', { start: 2, query: '登录' }],
  ['mail me@example.com', undefined],
  ['@done and more', undefined],
])('the mention at the end of %j', (text, want) => expect(mentionAt(text, text.length)).toEqual(want))
