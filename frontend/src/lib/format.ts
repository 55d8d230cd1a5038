import type { Cost } from '../api/types'
import { appearance } from './appearance.svelte'
import { Stored } from './stored.svelte'
import { common } from './strings'

/** Stands for a figure that is not known, which is never shown as 0. */
export const unknown = '—'

export type Currency = 'usd' | 'cny'

export function money(amount: number | null | undefined, currency: Currency): string {
  if (amount == null) return unknown
  const size = Math.abs(amount)
  const symbol = currency === 'usd' ? '$' : '¥'
  if (size > 0 && size < 0.001) return `<${symbol}0.001`
  const digits = size > 0 && size < 0.1 ? 3 : 2
  const figure = size.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: digits })
  return (amount < 0 ? '−' : '') + symbol + figure
}

/** The engine's rate, remembered so that no figure changes its currency after the first paint. 0 until it is known. */
export const yuanPerDollar = new Stored('rate', 0)

/** A figure that the engine gives in dollars alone, in the reader's own currency. */
export function price(usd: number | null): string {
  const rate = appearance.chinese && yuanPerDollar.value
  return usd != null && rate ? money(usd * rate, 'cny') : money(usd, 'usd')
}

/** A bill in the currency asked for, or else the reader's own. A lower bound is marked as one. */
export function bill(cost: Cost, currency: Currency = appearance.chinese ? 'cny' : 'usd'): string {
  return (cost.partial && cost[currency] != null ? '≥ ' : '') + money(cost[currency], currency)
}

export function duration(ms: number): string {
  const [h, m, s] = appearance.chinese ? ['小时', '分', '秒'] : ['h', 'm', 's']
  const seconds = Math.max(0, Math.round(ms / 1000))
  const pad = (n: number) => String(Math.floor(n)).padStart(2, '0')
  if (ms > 0 && ms < 950) return `${Math.max(0.1, ms / 1000).toFixed(1)}${s}`
  if (seconds < 60) return `${seconds}${s}`
  if (seconds < 3600) return `${Math.floor(seconds / 60)}${m} ${pad(seconds % 60)}${s}`
  return `${Math.floor(seconds / 3600)}${h} ${pad((seconds % 3600) / 60)}${m}`
}

/** The time of day for today, and the date for any other day. Neither goes stale, so nothing has to tick. */
export function when(time: string): string {
  const date = new Date(time)
  return date.toDateString() === new Date().toDateString()
    ? `${date.getHours()}:${String(date.getMinutes()).padStart(2, '0')}`
    : day(date)
}

const dayFormats: Record<string, Intl.DateTimeFormat> = {}

export function day(date: Date): string {
  const { locale } = appearance
  return (dayFormats[locale] ??= new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric' })).format(date)
}

export const percent = (share: number) => `${Math.round(share * 100)}%`

export const compact = (count: number | null) =>
  count == null ? common.unknown : count.toLocaleString(appearance.locale, { notation: 'compact' })

export const bytes = (count: number) =>
  count < 1000 ? `${count} B` : count < 1e6 ? `${(count / 1e3).toFixed(1)} kB` : `${(count / 1e6).toFixed(1)} MB`

/** The last part of a path from any OS. */
export const baseName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path

export const pairName = ({ adapter, model }: { adapter: string; model: string }) =>
  [adapter.replace(/-native$/, ''), model].filter(Boolean).join(' · ')
