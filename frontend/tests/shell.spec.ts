import { button, expect, expectAccessible, expectState, region, test } from './fixtures'

test('the rail folds, and in a narrow window opens over the page', async ({ page, world, open }) => {
  world.run('Write', 'echo a > a.txt')
  await open()
  const rail = region(page, 'Tasks')
  await expect(rail).toContainText('Write')
  await page.keyboard.press('Control+b')
  await page.reload()
  await expect(button(page, 'Needs you: 1')).toBeVisible()
  await expectAccessible(page)
  await page.keyboard.press('Control+b')
  await expect(rail).toBeVisible()

  await page.setViewportSize({ width: 760, height: 480 })
  await button(page, 'Search tasks').click()
  await expect(page.getByRole('textbox', { name: 'Search tasks' })).toBeFocused()
  await rail.getByRole('link').click()
  await expect(rail).toBeHidden()
  await expectState(page, 'Ready to review')
  await expect(button(page, 'Land')).toBeInViewport({ ratio: 1 })
})

test('the arrow keys walk the rail, and Tab goes past it', async ({ page, world, open }) => {
  await world.seed({ tasks: 30 })
  await open('settings')
  await expect(region(page, 'Tasks')).toContainText('Question 30')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Settings')
  await page.keyboard.press('/')
  for (const key of ['Tab', 'ArrowDown', 'ArrowDown', 'Tab', 'Tab']) await page.keyboard.press(key)
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Question 29')
  await expect(page.getByRole('link', { name: 'Insights' })).toBeFocused()
})

test('tabs in the background leave a connection free, and catch up when they are shown', async ({
  page,
  world,
  open,
}) => {
  await open()
  const tabs = []
  while (tabs.length < 6) {
    const tab = await page.context().newPage()
    // A browser under automation holds every tab to be visible.
    await tab.addInitScript(() => Object.defineProperty(document, 'hidden', { value: true, writable: true }))
    await tab.goto(new URL('#/insights', page.url()).href)
    await expect(tab.getByText('Tasks from every repository')).toBeVisible()
    tabs.push(tab)
  }
  world.run('Write', 'echo a > a.txt')
  for (const tab of [page, ...tabs]) {
    await tab.evaluate(() => {
      Reflect.set(document, 'hidden', false)
      document.dispatchEvent(new Event('visibilitychange'))
    })
    await expect(tab).toHaveTitle('(1) Troika')
    await tab.close()
  }
})
