import AxeBuilder from '@axe-core/playwright'
import { test as base, expect, type Page } from '@playwright/test'
import { World } from './world'

export { expect }

interface Fixtures {
  world: World
  /** Opens the frontend on a screen, such as "task/ID". */
  open: (screen?: string, cwd?: string) => Promise<void>
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  world: async ({}, use) => {
    const world = new World()
    await use(world)
    await world.close()
  },

  // Every test also fails on a script error, a breach of the content policy or a request to another origin.
  open: async ({ page, world }, use) => {
    const faults: string[] = []
    let url = ''
    page.on('pageerror', (error) => faults.push(error.stack ?? error.message))
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()))
    page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()))
    await use(async (screen = '', cwd) => {
      if (!url) {
        await page.goto((url = await world.serve(cwd)))
        await page.waitForFunction(() => localStorage.getItem('token'))
      }
      await page.evaluate((hash) => (location.hash = hash), `#/${screen}`)
    })
    await page.close()
    expect(faults).toEqual([])
  },
})

export const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true })
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true })
export const taskBox = (page: Page) => page.getByRole('textbox', { name: 'Task', exact: true })
export const expectState = (page: Page, state: string) => expect(page.locator('header .state')).toHaveText(state)

export async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ['violations'] })
    .analyze()
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
  expect
    .soft(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)))
    .toEqual([])
}
