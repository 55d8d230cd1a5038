import type { Page } from '@playwright/test'

/** Gives a function that reads the processor time that a page's main thread has used, which other load does not change. */
export async function stopwatch(page: Page) {
  const session = await page.context().newCDPSession(page)
  await session.send('Performance.enable', { timeDomain: 'threadTicks' })
  return async () => {
    const { metrics } = await session.send('Performance.getMetrics')
    const read = (metric: string) => metrics.find(({ name }) => name === metric)?.value ?? NaN
    return { work: 1000 * read('TaskDuration'), heap: read('JSHeapUsedSize') / 1e6 }
  }
}
