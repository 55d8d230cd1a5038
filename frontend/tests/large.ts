// What the page does with very large inputs from the real engine. Each step prints what it cost.
import type { Page } from '@playwright/test'
import { button, expect, expectState, region, taskBox, test } from './fixtures'
import { stopwatch } from './stopwatch'
import { brief } from './world'

/** Gives a function that runs a step, and prints its time, the page's share of it, and the slowest call of the engine. */
async function meter(page: Page) {
  const used = await stopwatch(page)
  let calls: { op: string; ms: number }[] = []
  page.on('requestfinished', (request) => {
    const op = /api\/(\w+)$/.exec(request.url())?.[1]
    if (op && op !== 'watch') calls.push({ op, ms: request.timing().responseEnd })
  })
  return async (name: string, step: () => Promise<unknown>) => {
    calls = []
    const [before, start] = [await used(), performance.now()]
    await step()
    const [took, after] = [performance.now() - start, await used()]
    const [slowest] = calls.toSorted((a, b) => b.ms - a.ms)
    console.log(
      `  ${name}: ${took.toFixed(0)} ms, ${(after.work - before.work).toFixed(0)} ms of it the page's work; ` +
        `heap ${after.heap.toFixed(0)} MB; ${calls.length} calls` +
        (slowest ? `, the slowest ${slowest.op} at ${slowest.ms.toFixed(0)} ms` : ''),
    )
  }
}

/** Waits frame by frame. Playwright's own waits back off, and walk the whole page. */
const shown = (page: Page, selector: string, text = '') =>
  page.waitForFunction(
    ([selector, text]) => [...document.querySelectorAll(selector)].some((found) => found.textContent.includes(text)),
    [selector, text],
    { timeout: 600_000 },
  )

test('100,000 past tasks', async ({ page, world, open }) => {
  await world.seed({ tasks: 100_000 })
  world.troika('ls')
  const time = await meter(page)
  await time('first screen', () => open().then(() => shown(page, 'nav .cell a')))
  const search = page.getByLabel('Search tasks')
  await time('search for an old one', () => search.fill('Question 1234').then(() => shown(page, '.cell a', 'n 1234')))
  await time('search for none', () => search.fill('nothing').then(() => shown(page, 'nav', 'No task matches')))
  await time('insights', () => open('insights').then(() => shown(page, 'main h2')))
})

test('a harness log of 100 MB', async ({ page, world, open }) => {
  const time = await meter(page)
  await open()
  for (const [shape, width] of Object.entries({ 'short lines': 99, 'lines of 1 MB': 999_999 })) {
    const talk = `yes 'Some **words** of a log.' | tr -d '\\n' | fold -w ${width} | head -c 100000000`
    const { id } = world.troika('run', '--detach', brief(shape, 'sleep 2', talk))
    await time(`following ${shape}`, () => open(`task/${id}`).then(() => shown(page, '.entry .state', 'Answered')))
    await time('opening it afresh', async () => {
      await open().then(() => shown(page, '.preview'))
      await open(`task/${id}`).then(() => shown(page, '.entry.last'))
    })
  }
})

test('a binary of 500 MB in a diff', async ({ page, world, open }) => {
  const { id } = world.run('Large', 'head -c 500000000 /dev/zero > data.bin; cp data.bin picture.png; seq 9 > a.txt')
  const time = await meter(page)
  await time('first screen', () => open(`task/${id}`).then(() => shown(page, '.line.added')))
  await time('the picture is refused', () => shown(page, '.body', 'large'))
})

test('20,000 changed files', async ({ page, world, open }) => {
  const program = `BEGIN { for (f = 0; f < 20000; f++) { p = sprintf("d%d/f%d.ts", f % 200, f); for (n = 0; n < 5; n++) printf "export const v%d = %d\\n", n, f > p; close(p) } }`
  const { id } = world.run('Generate', 'for d in $(seq 0 199); do mkdir d$d; done', `awk '${program}'`)
  const time = await meter(page)
  await open()
  await time('first screen', () => open(`task/${id}`).then(() => shown(page, '.line.added')))
  await time('ten files viewed', async () => {
    for (let count = 1; count <= 10; count++)
      await page.keyboard.press('v').then(() => shown(page, '.bar', `${count} of`))
  })
  await time('scrolling 100 frames', () =>
    region(page, 'Changes').evaluate(async (list) => {
      for (let frame = 0; frame < 100; frame++)
        await new Promise(requestAnimationFrame).then(() => list.scrollBy(0, 120))
    }),
  )
  await time('split view', () => page.keyboard.press('s').then(() => shown(page, '.line.absent')))
  await time('find', async () => {
    await page.keyboard.press('Control+f')
    await page.keyboard.insertText('v3 = 19999')
    await shown(page, '[role=search]', '/ 1')
  })
  const filter = page.getByLabel('Filter files')
  await time('filter', () => filter.pressSequentially('f19999').then(() => shown(page, '.tree', 'f19999')))
  await page.getByLabel('Land d199/f19999.ts').uncheck()
  await page.locator('.bar .primary').click()
  await time('landing all but one', async () => {
    await page.keyboard.press('Control+Enter')
    await shown(page, 'header .state', 'Landed')
  })
})

test('@ among 100,000 files', async ({ page, world, open }) => {
  for (let n = 0; n < 100_000; n++) world.write(`d${n % 500}/file${n}.ts`, '')
  world.commit({})
  const time = await meter(page)
  await time('the repository shows', () => open().then(() => shown(page, '.branch')))
  await time('first list', () =>
    taskBox(page)
      .fill('@')
      .then(() => shown(page, '[role=option]')),
  )
  await time('typing a name', async () => {
    await page.keyboard.type('file4719', { delay: 100 })
    await shown(page, '[role=option]', 'file4719.ts')
  })
  await time('the route', () => shown(page, '.preview strong'))
})

test('64 tasks at once', async ({ page, world, open }) => {
  world.config({ concurrency: 64 })
  await open()
  await expect(button(page, /sample/)).toBeVisible()
  const time = await meter(page)
  await time('all of them, with one followed', async () => {
    const talk = 'for n in $(seq 20); do echo "Line $n"; sleep 0.5; done; echo > new'
    const ids = Array.from({ length: 64 }, (_, n) => world.troika('run', '--detach', brief(`Task ${n}`, talk)).id)
    await open(`task/${ids.at(-1)}`)
    await shown(page, 'title', '(64)')
  })
  await expectState(page, 'Ready to review')
})
