import type { Leaf } from '../api/types'

export const box = { width: 200, height: 56 }
const gap = { x: 56, y: 14 }
const margin = 20

/** A leaf with the top left corner of its box. */
export interface Node {
  leaf: Leaf
  x: number
  y: number
  needs: Node[]
}

/** Puts each leaf one column to the right of the last thing that it needs, and as near those as there is room. */
export function layOut(leaves: Leaf[]) {
  const nodes = new Map(leaves.map((leaf): [string, Node] => [leaf.id, { leaf, x: 0, y: 0, needs: [] }]))
  const dependents = new Map<Node, Node[]>([...nodes.values()].map((node) => [node, []]))
  for (const node of nodes.values()) {
    node.needs = (node.leaf.needs ?? []).flatMap((id) => nodes.get(id) ?? [])
    for (const need of node.needs) dependents.get(need)?.push(node)
  }

  const unplaced = new Map([...nodes.values()].map((node) => [node, node.needs.length]))
  const placed: Node[] = []
  let [width, height] = [0, 0]
  for (
    let column = [...nodes.values()].filter((node) => !node.needs.length), x = margin;
    column.length;
    x += box.width + gap.x
  ) {
    for (const node of column) node.y = node.needs.reduce((sum, need) => sum + need.y, 0) / (node.needs.length || 1)
    const next: Node[] = []
    let free = margin
    for (const node of column.sort((a, b) => a.y - b.y)) {
      Object.assign(node, { x, y: Math.max(free, Math.round(node.y)) })
      free = node.y + box.height + gap.y
      placed.push(node)
      for (const dependent of dependents.get(node) ?? []) {
        const left = (unplaced.get(dependent) ?? 0) - 1
        unplaced.set(dependent, left)
        if (left === 0) next.push(dependent)
      }
    }
    width = x + box.width + margin
    height = Math.max(height, free - gap.y + margin)
    column = next
  }
  return { nodes: placed, width, height }
}

/** The SVG path from a leaf to one that needs it. */
export function edge(from: Node, to: Node): string {
  const [start, end] = [from.y + box.height / 2, to.y + box.height / 2]
  const bend = to.x - gap.x / 2
  return `M${from.x + box.width} ${start}H${to.x - gap.x}C${bend} ${start} ${bend} ${end} ${to.x} ${end}`
}
