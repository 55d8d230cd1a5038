import { call } from '../api/call'
import type { Row, State } from '../api/types'

export type GroupName = 'needsYou' | 'running' | 'done'

const groupStates: Record<GroupName, State[]> = {
  needsYou: ['waiting', 'review', 'conflict', 'failed', 'interrupted'],
  running: ['queued', 'running', 'checking'],
  done: ['answered', 'landed', 'cancelled', 'discarded'],
}

const pageSize = 100

/** One group of the rail, read a page at a time. */
export class Group {
  rows = $state.raw<Row[]>([])
  more = $state(true)
  #last: string | undefined
  #loading: Promise<void> | undefined

  constructor(
    readonly name: GroupName,
    private readonly inbox: Inbox,
  ) {}

  get count(): string {
    return `${this.rows.length}${this.more ? '+' : ''}`
  }

  loadMore(): Promise<void> {
    return (this.#loading ??= this.#page().finally(() => (this.#loading = undefined)))
  }

  async #page() {
    const { query, changed } = this.inbox
    const request = { all: true, states: groupStates[this.name], query, before: this.#last, limit: pageSize }
    const page = (await call('list', request)).tasks ?? []
    this.#last = page.at(-1)?.id
    this.more = page.length === pageSize
    // The feed's word on a task is final, since it will bring any later change too.
    this.rows = ordered([...this.rows, ...page.filter((row) => !changed[row.id])])
  }

  update(rows: Row[]) {
    const moved = Object.fromEntries(rows.map((row) => [row.id, true]))
    const mine = rows.filter((row) => groupStates[this.name].includes(row.state) && this.inbox.matches(row))
    this.rows = ordered([...mine, ...this.rows.filter((row) => !moved[row.id])])
  }
}

/** Newest first, but a harness that is held up comes before work that can wait. */
const ordered = (rows: Row[]) =>
  rows
    .map((row) => ({ row, urgent: Number(row.state === 'waiting'), created: Date.parse(row.created) }))
    .sort((a, b) => b.urgent - a.urgent || b.created - a.created)
    .map(({ row }) => row)

/** The tasks of every repository that match a query, in the rail's three groups. */
export class Inbox {
  readonly needsYou = new Group('needsYou', this)
  readonly groups = [this.needsYou, new Group('running', this), new Group('done', this)]
  readonly changed: Record<string, boolean> = {}

  constructor(readonly query: string) {}

  async load(): Promise<this> {
    await Promise.all(this.groups.map((group) => group.loadMore()))
    return this
  }

  matches({ id, title }: Row): boolean {
    const words = this.query.toLowerCase().split(/\s+/)
    return words.every((word) => title.toLowerCase().includes(word) || id.startsWith(word))
  }

  update(rows: Row[]) {
    const sent = rows.filter((row) => !row.parent)
    for (const { id } of sent) this.changed[id] = true
    for (const group of this.groups) group.update(sent)
  }
}
