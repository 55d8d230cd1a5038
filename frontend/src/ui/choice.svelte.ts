/** The highlighted entry of a list that is steered from a text field. */
export class Choice<T> {
  #index = $state(0)

  constructor(
    private readonly entries: () => T[],
    private readonly take: (entry: T) => void,
  ) {}

  get index(): number {
    return Math.min(this.#index, this.entries().length - 1)
  }

  set index(next: number) {
    const count = this.entries().length
    this.#index = count && (next + count) % count
  }

  accept = () => {
    const entry = this.entries()[this.index]
    if (entry !== undefined) this.take(entry)
  }

  readonly keys = { arrowdown: () => this.index++, arrowup: () => this.index--, enter: this.accept }
}
