/** A row of the file tree: a folder, or one file. */
export interface TreeRow<T> {
  path: string
  name: string
  depth: number
  folder: boolean
  /** The file, or every file under the folder. */
  files: T[]
}

/** Orders paths as a tree shows them: a folder's subfolders, then its own files. */
export function inTreeOrder<T extends { path: string }>(files: T[]): T[] {
  return files
    .map((file) => ({ file, key: file.path.replace(/([^/]+)\//g, '\u0001$1\u0000') }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ file }) => file)
}

/** Lays out files that are in tree order. A folder that holds only a folder shares its row. */
export function treeRows<T>(files: T[], pathOf: (file: T) => string, closed: (folder: string) => boolean) {
  const rows: TreeRow<T>[] = []
  const nextPart = (file: T, prefix: string) => /^[^/]*\/?/.exec(pathOf(file).slice(prefix.length))?.[0] ?? ''
  const groupsOf = (within: T[], prefix: string) => {
    const groups = new Map<string, T[]>()
    for (const file of within) {
      const part = nextPart(file, prefix)
      const group = groups.get(part)
      if (group) group.push(file)
      else groups.set(part, [file])
    }
    return [...groups]
  }
  const walk = (within: T[], prefix: string, depth: number, lead = '') => {
    for (const [part, group] of groupsOf(within, prefix)) {
      const path = prefix + part
      const folder = part.endsWith('/')
      const inner = folder ? groupsOf(group, path) : []
      if (inner.length === 1 && inner[0]?.[0].endsWith('/')) {
        walk(group, path, depth, lead + part)
        continue
      }
      rows.push({ path, name: (lead + part).replace(/\/$/, ''), depth, folder, files: group })
      if (folder && !closed(path)) walk(group, path, depth + 1)
    }
  }
  walk(files, '', 0)
  return rows
}
