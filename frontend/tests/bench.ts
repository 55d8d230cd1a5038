// How the first screen and scrolling grow with size, as ratios of large to small.
import type { Page } from '@playwright/test'
import { expect, region, test } from './fixtures'
import { stopwatch } from './stopwatch'
import { World } from './world'

interface Screen {
  hash: string
  /** What is on the page once the first screen is there. */
  ready: string
}

const rounds = 9
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN

/** Milliseconds from asking for a screen, on a fresh page, to the frame that shows it. With no hash, from loading the page. */
async function firstScreen(page: Page, { hash, ready }: Screen): Promise<number> {
  await page.evaluate(() => (location.hash = '#/'))
  await page.reload({ waitUntil: hash ? 'load' : 'commit' })
  if (hash) await region(page, 'Tasks').waitFor()
  return page.evaluate(
    async ([hash, ready]) => {
      const start = hash ? performance.now() : 0
      if (hash) location.hash = hash
      while (!document.querySelector(ready)) await new Promise(requestAnimationFrame)
      await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))
      return performance.now() - start
    },
    [hash, ready],
  )
}

/** The gaps between frames while a list is scrolled at a brisk 120 pixels a frame. */
const scrolling = (page: Page, list: string, direction: number) =>
  region(page, list).evaluate(async (element, step) => {
    const gaps: number[] = []
    for (let last = await new Promise(requestAnimationFrame); gaps.length < 400;) {
      element.scrollBy(0, step)
      const now = await new Promise(requestAnimationFrame)
      gaps.push(now - last)
      last = now
    }
    return gaps.sort((a, b) => a - b)
  }, 120 * direction)

function compare(
  name: string,
  list: string,
  direction: number,
  prepare: (world: World, large: boolean) => Promise<Screen>,
) {
  test(name, async ({ browser }) => {
    const sides = []
    for (const large of [false, true]) {
      const world = new World()
      const screen = await prepare(world, large)
      const page = await browser.newPage()
      await page.goto(await world.serve())
      await region(page, 'Tasks').waitFor()
      sides.push({ world, screen, page, times: [] as number[] })
    }
    // The two take turns, so that other load on the machine falls on both.
    for (let round = 0; round < rounds; round++) {
      for (const side of sides) side.times.push(await firstScreen(side.page, side.screen))
    }
    const [small, large] = sides.map((side) => median(side.times))
    const used = await stopwatch(sides[1].page)
    const before = await used()
    const gaps = await scrolling(sides[1].page, list, direction)
    const work = ((await used()).work - before.work) / gaps.length
    console.log(
      `${name}: first screen ${large.toFixed(0)} ms against ${small.toFixed(0)} ms, ratio ${(large / small).toFixed(2)}; ` +
        `scrolling: ${work.toFixed(1)} ms of work a frame, gaps of median ${median(gaps).toFixed(1)} ms, 95th percentile ${gaps[gaps.length * 0.95].toFixed(1)} ms`,
    )
    for (const { page, world } of sides) await page.close().then(() => world.close())
    expect(large / small).toBeLessThan(2)
  })
}

compare('a diff of 100,000 lines in 2,000 files, against 100 lines', 'Changes', 1, async (world, large) => {
  const program = `BEGIN { for (f = 0; f < ${large ? 2000 : 2}; f++) { p = sprintf("d%d/f%d.ts", f % 40, f); for (n = 0; n < 50; n++) printf "export const v%d = compute(%d) // a note\\n", n, f > p; close(p) } }`
  const { id } = world.run('Generate', 'for d in $(seq 0 39); do mkdir d$d; done', `awk '${program}'`)
  return { hash: `#/task/${id}/changes`, ready: '.line.added' }
})

compare('a timeline of 50,000 events, against 50', 'Timeline', -1, async (world, large) => {
  const id = await world.seed({ tasks: 1, events: large ? 50_000 : 50 })
  return { hash: `#/task/${id}/timeline`, ready: '.entry.last' }
})

compare('10,000 tasks, against 10', 'Tasks', 1, async (world, large) => {
  await world.seed({ tasks: large ? 10_000 : 10 })
  return { hash: '', ready: 'nav .cell a' }
})
