import { expect, test } from 'vitest'
import type { Leaf } from '../api/types'
import { box, layOut } from './layout'

const leaf = (id: string, ...needs: string[]): Leaf => ({ id, needs, title: id, state: 'pending' })

test('a leaf stands to the right of all that it needs, and no two overlap', () => {
  const { nodes, width, height } = layOut([
    leaf('end', 'left', 'right', 'top'),
    leaf('left', 'top'),
    leaf('right', 'top'),
    leaf('top'),
    leaf('alone'),
  ])
  expect(nodes.map((node) => node.leaf.id)).toEqual(['top', 'alone', 'left', 'right', 'end'])
  for (const node of nodes) {
    expect(node.needs.every((need) => need.x + box.width < node.x)).toBe(true)
    expect(nodes.filter((other) => other.x === node.x && Math.abs(other.y - node.y) < box.height)).toEqual([node])
    expect(node.x + box.width < width && node.y + box.height < height).toBe(true)
  }
})

test('a chain as long as a plan may be is laid out whole', () => {
  const chain = Array.from({ length: 10_000 }, (_, n) => leaf(`${n}`, ...(n ? [`${n - 1}`] : [])))
  expect(layOut(chain.reverse()).nodes).toHaveLength(10_000)
})
