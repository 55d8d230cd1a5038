import { EngineError, host } from '../lib/host'
import type { Operations } from './types'

export type Params<Op extends keyof Operations> = Operations[Op]['params']
export type Result<Op extends keyof Operations> = Operations[Op]['result']

/** Runs one operation of the engine. It rejects with an EngineError. */
export const call = <Op extends keyof Operations>(op: Op, params: Params<Op>, signal?: AbortSignal) =>
  host.call(op, params, signal) as Promise<Result<Op>>

/** Runs an operation that waits for news. */
export const poll = <Op extends 'watch' | 'chats'>(op: Op, params: Params<Op>, signal: AbortSignal) =>
  host.poll(op, params, signal) as Promise<Result<Op>>

export const hasCode = (error: unknown, code: string) => error instanceof EngineError && error.code === code
