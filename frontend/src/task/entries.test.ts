import { expect, test } from 'vitest'
import type { Event } from '../api/types'
import { fold } from './entries'

const event = (kind: Event['kind'], text: string, call?: string): Event => ({
  seq: 0,
  task: 't',
  time: '',
  kind,
  text,
  call,
})

test('only what is said straight after other words goes on from them', () => {
  const kinds = ['prompt', 'said', 'said', 'noted', 'said'] as const
  const entries = fold(kinds.map((kind, seq) => ({ seq, task: 't', time: '', kind, text: '' })))
  expect(entries.map(({ continued }) => !!continued)).toEqual([false, false, true, false, false])
})

test('each result joins its own call, also out of order and when ids are used again', () => {
  const entries = fold([
    event('tool_result', 'from an older page', '0'),
    event('called', 'first', '1'),
    event('called', 'second', '2'),
    event('state', 'running'),
    event('tool_result', 'two', '2'),
    event('tool_result', 'one', '1'),
    event('called', 'again', '1'),
    event('state', 'review'),
  ])
  expect(entries.map(({ event, result }) => [event.text, result?.text])).toEqual([
    ['from an older page', undefined],
    ['first', 'one'],
    ['second', 'two'],
    ['again', undefined],
    ['review', undefined],
  ])
})

test('a request and its answer join the call that they are about, or else stand alone', () => {
  const entries = fold([
    event('asked', 'Share it?', 'a'),
    event('answered', 'Share it?', 'a'),
    event('called', 'npm test', '1'),
    event('answered', 'npm test'),
    event('called', 'npm test', '2'),
    event('asked', 'npm test', 'b'),
  ])
  expect(entries.map(({ event, approval }) => [event.kind, approval?.kind])).toEqual([
    ['asked', 'answered'],
    ['called', 'answered'],
    ['called', 'asked'],
  ])
})

test('rivals that work at once are told apart, though their calls look alike', () => {
  const by = (attempt: number, ...rest: Parameters<typeof event>) => ({ ...event(...rest), attempt })
  const entries = fold([
    by(1, 'routed', ''),
    by(2, 'routed', ''),
    by(1, 'said', 'Mine'),
    by(2, 'said', 'And mine'),
    by(2, 'called', 'npm test', '1'),
    by(1, 'called', 'npm test', '1'),
    by(1, 'answered', 'npm test'),
    by(2, 'tool_result', 'red', '1'),
  ])
  expect(entries.map(({ switched }) => switched)).toEqual([false, false, true, true, false, true])
  expect(entries.some(({ continued }) => continued)).toBe(false)
  expect(entries.slice(-2).map(({ result, approval }) => [result?.text, approval?.kind])).toEqual([
    ['red', undefined],
    [undefined, 'answered'],
  ])
})
