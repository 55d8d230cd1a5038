import { execFile, execFileSync, spawn, spawnSync, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import type { Task } from '../src/api/types'

/** A step of the scripted model. `say` goes before a tool call, or else ends the turn. */
export type Step = Partial<Record<'say' | 'run' | 'read' | 'write' | 'content' | 'ask', string>> & {
  options?: string[]
  hang?: boolean
}

/** A command adapter that runs each line of its brief that starts with "$ ". */
export const shell = { kind: 'cli-stdin', bin: 'sh', args: ['-c', "sed -n 's/^\\$ //p' | sh -e"], vendor: 'local' }

export async function stage(path: string, body: unknown): Promise<string> {
  const response = await fetch(process.env.TROIKA_STAGE + path, { method: 'POST', body: JSON.stringify(body) })
  if (!response.ok) throw new Error(await response.text())
  return response.text()
}

/** The pinned Claude Code, with a model that follows the script whose cue is in the user's words. */
export const claude = async (scripts: Record<string, Step[]>) => ({
  base_url: await stage('/model', scripts),
  api_key: '{{CRED.key}}',
  models: ['sonnet'],
})

/** One user's machine: a home, a Troika home and a repository with one commit. */
export class World {
  readonly root = mkdtempSync(join(process.env.TROIKA_RIG_BASE ?? '', 'w'))
  readonly home = join(this.root, 'troika')
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: this.root,
    TROIKA_HOME: this.home,
    LANG: 'C.UTF-8',
    KEY: 'sk-scripted-model',
  }
  repo = ''
  #children: ChildProcess[] = []

  constructor() {
    this.write(
      join(this.root, '.gitconfig'),
      '[user]\nname = Test User\nemail = user@example.com\n[init]\ndefaultBranch = main\n',
    )
    this.config({})
    this.enterNewRepo('sample')
  }

  enterNewRepo(name: string) {
    this.repo = join(this.root, name)
    this.write('README.md', '# Sample\n')
    this.git('init', '-q')
    this.commit({})
  }

  /** Replaces the user's config. JSON is YAML too, but one key to a line is what a settings screen can edit. */
  config(values: Record<string, unknown>) {
    const all = { discover: false, credentials: { key: { from_env: 'KEY' } }, adapters: { shell }, ...values }
    const lines = Object.entries(all).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    this.write(join(this.home, 'config.yaml'), lines.join(''))
  }

  write(path: string, content: string | Buffer) {
    const file = resolve(this.repo, path)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, content)
  }

  read = (path: string) => readFileSync(resolve(this.repo, path), 'utf8')

  git = (...args: string[]) => execFileSync('git', args, { cwd: this.repo, env: this.env, encoding: 'utf8' }).trimEnd()

  commit(files: Record<string, string | Buffer>) {
    for (const [path, content] of Object.entries(files)) this.write(path, content)
    this.git('add', '-A')
    this.git('commit', '-qm', 'Change the sample')
  }

  /** Runs a command of the CLI, and returns its JSON whatever the exit code says of the task. */
  troika<T = Task>(command: string, ...args: string[]): T {
    const { stdout, stderr } = spawnSync('troika', ['--json', command, ...args], {
      cwd: this.repo,
      env: this.env,
      encoding: 'utf8',
      // Playwright's own timeout cannot end a call that blocks.
      timeout: 600_000,
    })
    const result = JSON.parse(stdout)
    if (result.error && !result.id) throw new Error(result.error + stderr)
    return result
  }

  /** Runs a task on the shell adapter until it rests. */
  run = (title: string, ...commands: string[]) => this.troika('run', brief(title, ...commands))

  seed = (history: { tasks?: number; events?: number; spend?: unknown[] }) =>
    stage('/seed', { database: join(this.home, 'troika.db'), repo: this.repo, ...history })

  /** Starts a program that lasts until the world closes. */
  #start(program: string, args: string[], cwd = this.root) {
    const child = spawn(program, args, { cwd, env: this.env, stdio: ['pipe', 'pipe', 'ignore'] })
    this.#children.push(child)
    return child
  }

  /** Gives the world a session bus of its own, with a real keyring on it. */
  async unlockKeyring() {
    const bus = this.#start('dbus-daemon', ['--session', '--nofork', '--print-address'])
    const [address] = await once(createInterface(bus.stdout), 'line')
    Object.assign(this.env, { DBUS_SESSION_BUS_ADDRESS: address, XDG_RUNTIME_DIR: this.root })
    this.#start('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets']).stdin.end('password')
    await promisify(execFile)('gdbus', ['wait', '--session', '--timeout', '60', 'org.freedesktop.secrets'], {
      env: this.env,
    })
  }

  /** Starts `troika web`, and returns the address that it prints. */
  async serve(cwd = this.repo): Promise<string> {
    const web = this.#start('troika', ['web', '--json', '--port', '0'], cwd)
    const [line] = await once(createInterface(web.stdout), 'line')
    const { url, error } = JSON.parse(line)
    if (error) throw new Error(error)
    return url
  }

  async close() {
    for (const child of this.#children.toReversed()) if (child.kill()) await once(child, 'exit')
    this.troika('stop')
  }
}

export const brief = (title: string, ...commands: string[]) =>
  [title, ...commands.map((command) => `$ ${command}`)].join('\n')

export const numbered = (count: number, word = 'line') =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join('')
