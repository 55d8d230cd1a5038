/** Where each item of a long list lies: by its measured height once it has been seen, and by an estimate until then. */
export class Heights<T> {
  #measured = new Map<unknown, number>()
  #items: readonly T[] = []
  /** The top of each item, and after those the end of the list. */
  #tops = new Float64Array(1)

  constructor(
    private readonly key: (item: T) => unknown,
    private readonly estimate: (item: T) => number,
  ) {}

  place(items: readonly T[]) {
    this.#items = items
    this.#tops = new Float64Array(items.length + 1)
    let top = 0
    items.forEach((item, index) => {
      top += this.#measured.get(this.key(item)) ?? this.estimate(item)
      this.#tops[index + 1] = top
    })
  }

  /** Records an item's real height, and moves the items after it. */
  measure(index: number, height: number) {
    const item = this.#items[index]
    if (item === undefined) return
    this.#measured.set(this.key(item), height)
    const growth = height - (this.top(index + 1) - this.top(index))
    if (growth === 0) return
    for (let next = index + 1; next < this.#tops.length; next++) this.#tops[next] = this.top(next) + growth
  }

  top(index: number): number {
    return this.#tops[index] ?? this.total
  }

  get total(): number {
    return this.#tops[this.#items.length] ?? 0
  }

  keyAt(index: number): unknown {
    const item = this.#items[index]
    return item === undefined ? undefined : this.key(item)
  }

  indexOf(key: unknown, likely: number): number {
    return this.keyAt(likely) === key ? likely : this.#items.findIndex((item) => this.key(item) === key)
  }

  /** The item that covers an offset, or the nearest one. */
  indexAt(offset: number): number {
    let [low, high] = [0, this.#items.length - 1]
    while (low < high) {
      const middle = (low + high + 1) >> 1
      if (this.top(middle) <= offset) low = middle
      else high = middle - 1
    }
    return low
  }
}
