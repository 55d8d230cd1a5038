import { landing } from './landing'
import { outside } from './outside'
import { progress } from './progress'
import { refusals } from './refusals'
import { requests } from './requests'
import { routing } from './routing'
import { setup } from './setup'

/**
 * The engine's sentences in Chinese, a clause at a time: what follows a semicolon is a phrase of its own.
 * `{}` stands for any text, which is translated in turn. The Chinese takes those in order, and may ask for one
 * as a `{price}` or a `{state}`. A test fails when the engine no longer says one of these.
 */
export const phrases: Record<string, string> = {
  ...landing,
  ...outside,
  ...progress,
  ...refusals,
  ...requests,
  ...routing,
  ...setup,
}
