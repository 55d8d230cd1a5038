// Everything that differs between a browser tab and the desktop window. The rest of the
// frontend imports `host` and never asks which one it runs in.

/** A refusal by the engine, or the lack of an engine. `code` is stable; the message is for people. */
export class EngineError extends Error {
  constructor(
    message: string,
    readonly code: string,
  ) {
    super(message)
  }
}

/** The code of a call that got no answer from the engine. */
export const unreachable = 'unreachable'
/** The code of a call whose token `troika web` refused. */
export const unauthorized = 'unauthorized'

type Call = (op: string, params: unknown, signal?: AbortSignal) => Promise<unknown>

export interface Host {
  /** Runs one operation of the engine. It rejects with an EngineError. */
  call: Call
  /** The same, for an operation that waits for news and can be asked again. */
  poll(op: string, params: unknown, signal: AbortSignal): Promise<unknown>
  /** Shows the OS's folder dialog and gives '' when it is dismissed. A browser has none. */
  pickFolder?: (title: string) => Promise<string>
  /** Opens a web address in the user's browser. */
  openExternal(url: string): void
  copy(text: string): Promise<unknown>
  /** Listens for "open this task", from a notification, the tray or a second launch. */
  onOpenTask(open: (id: string) => void): void
}

/** What the window binds as `desktop.Window`. Call takes and gives JSON text, and never fails. */
interface WindowBinding {
  Call(id: string, op: string, params: string): Promise<string>
  Cancel(id: string): Promise<void>
  PickFolder(title: string): Promise<string>
  SetFocused(focused: boolean): Promise<void>
}

interface WailsRuntime {
  BrowserOpenURL(url: string): void
  ClipboardSetText(text: string): Promise<boolean>
  EventsOn(name: string, listener: (id: string) => void): void
}

declare global {
  interface Window {
    go?: { desktop: { Window: WindowBinding } }
    runtime?: WailsRuntime
  }
}

/** Every reply is `{result}` or `{error, code}`. */
function unwrap(reply: { result?: unknown; error?: string; code?: string }): unknown {
  if (reply.error !== undefined) throw new EngineError(reply.error, reply.code ?? '')
  return reply.result
}

function desktopHost(binding: WindowBinding, runtime: WailsRuntime): Host {
  // The window sends no notification while the user is looking at it.
  let told = Promise.resolve()
  // One at a time, since calls may overtake each other.
  const tellFocus = () => void (told = told.then(() => binding.SetFocused(document.hasFocus())))
  addEventListener('focus', tellFocus)
  addEventListener('blur', tellFocus)
  tellFocus()
  const call: Call = (op, params, signal) =>
    new Promise<string>((resolve, reject) => {
      signal?.throwIfAborted()
      const id = String(Math.random())
      // It rejects without waiting for the reply, since Cancel may overtake Call.
      signal?.addEventListener('abort', () => (reject(signal.reason), binding.Cancel(id)))
      binding.Call(id, op, JSON.stringify(params)).then(resolve, reject)
    }).then((reply) => unwrap(JSON.parse(reply)))
  return {
    call,
    poll: call,
    pickFolder: (title) => binding.PickFolder(title),
    openExternal: (url) => runtime.BrowserOpenURL(url),
    copy: (text) => runtime.ClipboardSetText(text),
    onOpenTask: (open) => runtime.EventsOn('open-task', open),
  }
}

async function post(path: string, key: string | null, body: unknown, signal?: AbortSignal) {
  const headers = { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json' }
  const reply = await fetch(path, { method: 'POST', headers, body: JSON.stringify(body), signal })
    .then((response) => response.json())
    .catch((error: Error) => {
      signal?.throwIfAborted()
      return { error: error.message, code: unreachable }
    })
  return unwrap(reply)
}

/**
 * Trades the key in the address's fragment, which no server or referrer sees, for the token. That is
 * kept in localStorage, since a cookie would also go to every other port of this host.
 */
async function enter() {
  const key = /^#token=(\w+)$/.exec(location.hash)?.[1]
  if (!key) return
  location.replace('#/')
  // A key that is refused leaves the old token, and the next call says whether that holds.
  await post('/enter', key, {}).then(
    (token) => localStorage.setItem('token', String(token)),
    () => {},
  )
}

/**
 * A browser holds six connections to one origin, so a long poll from each of six tabs would stall them all.
 * Hidden tabs therefore take turns, and one that has fallen behind catches up when it is shown.
 */
async function inTurn(lock: string, ask: (signal: AbortSignal) => Promise<unknown>, signal: AbortSignal) {
  for (;;) {
    signal.throwIfAborted()
    const turn = new AbortController()
    const [end, during] = [() => turn.abort(), { signal: turn.signal }]
    signal.addEventListener('abort', end, during)
    document.addEventListener('visibilitychange', end, during)
    try {
      return await (document.hidden ? navigator.locks.request(lock, during, () => ask(turn.signal)) : ask(turn.signal))
    } catch (error) {
      if (!turn.signal.aborted) throw error
    } finally {
      end()
    }
  }
}

function browserHost(): Host {
  let entered = enter()
  addEventListener('hashchange', () => (entered = entered.then(enter)))
  const call: Call = (op, params, signal) =>
    entered.then(() => post(`/api/${op}`, localStorage.getItem('token'), params, signal))
  return {
    call,
    poll: (op, params, signal) => inTurn(op, (turn) => call(op, params, turn), signal),
    openExternal: (url) => void open(url, '_blank', 'noopener,noreferrer'),
    copy: (text) => navigator.clipboard.writeText(text),
    onOpenTask() {},
  }
}

export const host = window.go && window.runtime ? desktopHost(window.go.desktop.Window, window.runtime) : browserHost()
