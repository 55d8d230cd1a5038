import { join } from 'node:path'
import type { Stats } from '../src/api/types'
import { button, expect, expectAccessible, expectState, region, test } from './fixtures'

test('settings are saved to the config, and a bad value says why', async ({ page, world, open }) => {
  const config = () => world.read(join(world.home, 'config.yaml'))
  await open('settings')
  await page.getByRole('radio', { name: 'Dark' }).check()
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')
  const proxy = page.getByRole('textbox', { name: 'Proxy' })
  await proxy.fill('ftp://nowhere')
  await proxy.press('Enter')
  await expect(page.getByRole('alert')).toContainText('proxy')
  await expectAccessible(page)
  await proxy.fill('http://127.0.0.1:7890')
  await proxy.press('Enter')
  await expect.poll(config).toContain('127.0.0.1:7890')

  await page.getByRole('link', { name: 'Harnesses' }).click()
  await button(page, 'Configure shell').click()
  await page.getByLabel('Models').fill('small, large')
  await button(page, 'Save').click()
  await expect.poll(config).toMatch(/small.*large/s)

  await page.getByRole('link', { name: 'General' }).click()
  await page.getByRole('radio', { name: '简体中文' }).check()
  await expect(page.getByRole('link', { name: '新任务' })).toBeVisible()
  await expect(page.locator('html')).toHaveAttribute('lang', 'zh-CN')
})

test('a secret goes to the keyring, and only its name to the config', async ({ page, world, open }) => {
  const config = () => world.read(join(world.home, 'config.yaml'))
  await world.unlockKeyring()
  await open('settings/secrets')
  await button(page, 'Add').click()
  await page.getByLabel('Name').fill('deepseek')
  await page.getByLabel('Value').fill('sk-not-for-a-file')
  await page.keyboard.press('Enter')
  await expect.poll(config).toMatch(/from_keyring: "?deepseek/)
  expect(config()).not.toContain('sk-not')
  expect(world.troika<string[]>('secret', 'ls')).toEqual(['deepseek'])

  await button(page, 'Add').click()
  await page.getByLabel('Name').fill('deepseek')
  await expect(page.getByRole('dialog')).toContainText('has this name already')
  await button(page, 'Cancel').click()

  const unused = config()
  world.write(
    join(world.home, 'config.yaml'),
    unused.replace('adapters: {', 'adapters: {claude-native: {api_key: "{{CRED.deepseek}}"}, '),
  )
  await button(page, 'Remove deepseek').click()
  await button(page, 'Remove').click()
  await expect(page.getByRole('alert')).toContainText('still used by adapters.claude-native.api_key')
  expect(world.troika<string[]>('secret', 'ls')).toEqual(['deepseek'])

  world.write(join(world.home, 'config.yaml'), unused)
  await button(page, 'Remove').click()
  await expect(page.getByRole('dialog')).toBeHidden()
  expect(config()).not.toContain('deepseek')
  expect(world.troika<string[]>('secret', 'ls')).toEqual([])
})

test('a repository’s checks and vendors hold for its next task', async ({ page, world, open }) => {
  await open(`settings/repositories/${encodeURIComponent(world.repo)}`)
  await page.getByLabel('Add to Checks').fill('echo checked here')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('textbox', { name: 'Checks 1' })).toHaveValue('echo checked here')
  expect(world.run('Write', 'echo a > a.txt').checks).toMatchObject([{ command: 'echo checked here', ok: true }])
  expect(world.git('status', '--porcelain')).toBe('')

  await page.getByRole('checkbox', { name: 'local' }).click()
  await expect(page.getByRole('checkbox', { name: 'Any vendor' })).not.toBeChecked()
  await expectAccessible(page)
  expect(() => world.run('Write again')).toThrow(/vendor/)
})

test('edits to a list lose neither each other nor what another window added', async ({
  page,
  world,
  open,
  context,
}) => {
  await open(`settings/repositories/${encodeURIComponent(world.repo)}`)
  const other = await context.newPage()
  await other.goto(page.url())
  await page.getByLabel('Add to Checks').waitFor()
  await other.getByLabel('Add to Checks').fill('echo 1')
  await other.keyboard.press('Enter')
  await expect(other.getByRole('textbox', { name: 'Checks 1' })).toBeVisible()
  await other.close()

  let resolve = () => {}
  const typed = new Promise<void>((done) => (resolve = done))
  await page.route('**/api/configure', (route) => typed.then(() => route.continue()))
  for (const check of ['echo 2', 'echo 3']) {
    await page.getByLabel('Add to Checks').fill(check)
    await page.keyboard.press('Enter')
  }
  resolve()
  await expect(page.getByRole('textbox', { name: 'Checks 3' })).toHaveValue('echo 3')
  expect(world.run('Write', 'echo a > a.txt').checks?.map(({ command }) => command)).toEqual([
    'echo 1',
    'echo 2',
    'echo 3',
  ])
})

test('insights show what was learned and spent, and can be reset', async ({ page, world, open }) => {
  await open('insights')
  await expect(page.getByText('Nothing to show yet')).toBeVisible()
  const bill = `mkdir -p .router-artifacts && echo '{"usd": 0.25, "tokens_in": 1000, "tokens_out": 200}' > .router-artifacts/cost.json`
  world.troika('land', world.run('Write', 'echo a > a.txt', bill).id)
  await page.reload()
  await expect(page.getByRole('table', { name: 'Who wins' }).getByRole('row', { name: /shell/ })).toContainText('1 / 1')
  await expect(page.locator('.big')).toHaveText(['$0.25', '—', '1.2K'])
  await expectAccessible(page)

  await button(page, 'Reset…').click()
  await button(page, 'Forget').click()
  await expect(page.getByText('Routing has learned nothing yet.')).toBeVisible()
  expect(world.troika<Stats>('stats').wins).toEqual([])
})

test.describe('on a Chinese system with a dark theme', () => {
  test.use({ locale: 'zh-CN', colorScheme: 'dark' })

  test('the page follows both', async ({ page, world, open }) => {
    const { id } = world.run('改标题', `echo 'const 标题 = "示例" // 1' > README.md; cp README.md a.ts`)
    await open(`task/${id}`)
    await expectState(page, '待审阅')
    await expect(region(page, '改动').locator('.keyword').last()).toBeVisible()
    await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')
    await expectAccessible(page)
    await page.keyboard.press('1')
    await expect(region(page, '时间线')).toContainText('成功率约')
  })

  test('insights are in yuan, at the user’s rate', async ({ page, world, open }) => {
    world.config({ cny_per_usd: 8 })
    const bill = `mkdir -p .router-artifacts && echo '{"usd": 0.25}' > .router-artifacts/cost.json`
    world.troika('land', world.run('Write', 'echo a > a.txt', bill).id)
    await open('insights')
    await expect(page.locator('.big').first()).toHaveText('¥2.00')
    await expect(page.getByRole('row', { name: /shell/ })).toContainText('¥2.00')
    await expect(page.locator('main')).not.toContainText('$')
  })

  test('a refusal is in Chinese', async ({ page, open }) => {
    await open()
    await button(page, '选项').click()
    await page.getByLabel('时限').fill('soon')
    await page.getByRole('textbox', { name: '任务', exact: true }).fill('改标题')
    await expect(page.getByTestId('route')).toContainText('时限 "soon" 不是一段时长；请写成 90m 或 2h')
  })
})

test('without the token the page gets nothing, and says how to get in', async ({ page, world }) => {
  world.run('Private work')
  const url = await world.serve()
  await page.goto(new URL(url).origin)
  await expect(page.getByText('This page needs its key')).toBeVisible()
  await page.goto(url)
  await expect(region(page, 'Tasks')).toContainText('Private work')
  expect(page.url()).not.toContain('token')
})
