// Where the user is, kept in the address's fragment so that Back and reloading work.

const read = () => location.hash.split('/').slice(1).map(decode)

function decode(part: string): string {
  try {
    return decodeURIComponent(part)
  } catch {
    return part
  }
}

let parts = $state.raw(read())
addEventListener('hashchange', () => (parts = read()))

/** `#/task/ID/changes` has the screen "task", the subject ID and the tab "changes". */
export const place = {
  get screen() {
    return parts[0] ?? ''
  },
  get subject() {
    return parts[1] ?? ''
  },
  get tab() {
    return parts[2] ?? ''
  },
}

export const href = (...to: string[]) => `#/${to.map(encodeURIComponent).join('/')}`

export function go(...to: string[]) {
  location.hash = href(...to)
  parts = read()
}
