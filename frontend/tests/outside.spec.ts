import { join } from 'node:path'
import { button, expect, expectAccessible, region, test } from './fixtures'
import { stage } from './world'

test('a bot is set up: its folder, its steps and the sign-in', async ({ page, world, open }) => {
  await world.unlockKeyring()
  const app = JSON.parse(await stage('/feishu', 'app'))
  world.config({ adapters: { zcode: { kind: 'feishu-bot', preset: 'zcode', chat: 'oc_chat', app } } })
  await open()
  await expect(button(page, /sample/)).toBeVisible()
  await open('settings/harnesses')
  await button(page, /^Configure/).click()
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByRole('link', { name: 'Open the sign-in page' })).toHaveAttribute('href', /user_code=WXYZ/)
  await expect(dialog.getByRole('list')).toContainText(/as a workspace.*offline_access/s)
  await expectAccessible(page)
  await stage('/feishu', 'grant')
  await expect(dialog).toContainText('Signed in.')
  expect(world.troika<string[]>('secret', 'ls')).toEqual([`feishu-user/${app.id}`])
})

test('a window adapter is added from a preset, left unattended and removed', async ({ page, world, open }) => {
  const config = () => world.read(join(world.home, 'config.yaml'))
  await open('settings/harnesses')
  await button(page, 'Add…').click()
  await page.getByRole('radio', { name: /WeChat/ }).check()
  await page.getByLabel('The bot’s name in WeChat').fill('小助手')
  await button(page, 'Add').click()
  await page
    .getByRole('dialog', { name: /小助手/ })
    .getByRole('switch', { name: 'Send without asking' })
    .click()
  await expect.poll(config).toMatch(/wechat-bot.*unattended"?: true/s)
  await button(page, 'Remove…').click()
  await button(page, 'Remove').click()
  await expect(page.getByRole('dialog')).toHaveCount(0)
  expect(config()).not.toContain('wechat')
})

test.describe('in Chinese', () => {
  test.use({ locale: 'zh-CN' })

  test('a hand-over says what is asked, and a stopped program frees its folder', async ({ page, world, open }) => {
    world.config({ adapters: { bot: { kind: 'bot-webhook-poll', webhook_url: `${process.env.TROIKA_STAGE}/bot` } } })
    const { id } = world.troika('run', '--adapter', 'bot', '改标题')
    await open(`task/${id}/attempts`)
    await button(page, '查看请求').click()
    await expect(region(page, '审批请求')).toContainText(/交给沙箱之外的程序？.*要把任务交给 bot（通过.*沙箱之外运行/s)
    await button(page, '允许').click()
    await expect(region(page, '时间线')).toContainText(/要把任务交给 bot.*正在等待结果/s)
    await button(page, '停止').click()
    await expect(page.locator('header .state')).toHaveText('已停止')

    await open('settings/harnesses')
    await button(page, '配置 bot').click()
    await button(page, '它已停止').click()
    await expect(page.getByRole('dialog')).toContainText('1 个任务的改动已保存')
  })
})
