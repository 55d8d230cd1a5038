/** A reactive value that survives a restart. Assign `value` as a whole; it is not watched deeply. */
export class Stored<T> {
  #value: T

  constructor(
    private readonly key: string,
    private readonly initial: T,
  ) {
    this.#value = $state.raw(read(key) ?? initial)
  }

  get value(): T {
    return this.#value
  }

  set value(next: T) {
    this.#value = next
    const text = JSON.stringify(next)
    try {
      if (text === JSON.stringify(this.initial)) localStorage.removeItem(this.key)
      else localStorage.setItem(this.key, text)
    } catch {
      // Storage is full: the value still holds until the window closes.
    }
  }

  reset() {
    this.value = this.initial
  }
}

function read(key: string) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? 'null')
  } catch {
    return null
  }
}
