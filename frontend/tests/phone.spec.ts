import { button, expect, expectAccessible, test } from './fixtures'
import { stage } from './world'

test('a held message shows in the rail, and a chat is paired by QR code', async ({ page, world, open }) => {
  await world.unlockKeyring()
  const [base_url, token] = [await stage('/wechat', 'url'), await stage('/wechat', 'token')]
  world.config({ channels: { wechat: { token, owner: 'owner@im.wechat', base_url } } })
  // The owner has not written yet, so the service lets nothing through.
  world.run('Add a note', 'echo hello > note.txt')
  await expect.poll(() => JSON.stringify(world.troika('pair'))).toContain('"held":true')
  await open()
  await page.getByRole('link', { name: 'WeChat: not delivering' }).click()
  const wechat = page.getByRole('listitem', { name: 'WeChat' })
  await expect(wechat).toContainText('1 message held')
  await expectAccessible(page)

  await button(page, 'Pair again').click()
  await expect(page.getByRole('dialog')).toContainText('binds one bot only')
  await button(page, 'Show the QR code').click()
  await expect(page.getByRole('img', { name: 'QR code' })).toBeVisible()
  await page.getByLabel('The digits that the phone shows').fill(await stage('/wechat', 'scan'))
  await page.getByRole('dialog').getByRole('button', { name: 'Pair' }).click()
  await expect(page.getByText('WeChat is paired.')).toBeVisible()
  await expect(wechat).toContainText('Connected')

  await button(page, 'Unpair').click()
  await page.getByRole('dialog').getByRole('button', { name: 'Unpair' }).click()
  await expect(wechat).toContainText('Not paired')
  await expect(page.getByRole('link', { name: 'WeChat: not delivering' })).toHaveCount(0)
})
