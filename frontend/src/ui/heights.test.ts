import { expect, test } from 'vitest'
import { Heights } from './heights'

test('a measured height moves what follows, and stays with its item when others come before it', () => {
  const heights = new Heights<string>(
    (item) => item,
    () => 10,
  )
  heights.place(['a', 'b', 'c'])
  heights.measure(1, 50)
  expect([heights.top(2), heights.total]).toEqual([60, 70])
  expect([-5, 9, 10, 59, 60, 900].map((offset) => heights.indexAt(offset))).toEqual([0, 0, 1, 1, 2, 2])

  heights.place(['z', 'a', 'b', 'c'])
  expect([heights.indexOf('c', 2), heights.top(3)]).toEqual([3, 70])
})
