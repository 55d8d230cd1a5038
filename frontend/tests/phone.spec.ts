import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { button, expect, expectAccessible, test } from './fixtures'
import { stage, type World } from './world'

/** Runs a session bus and an unlocked keyring for the world, until the returned function is called. */
async function startKeyring(world: World) {
  const bus = `unix:path=${join(world.root, 'bus')}`
  const env = Object.assign(world.env, { DBUS_SESSION_BUS_ADDRESS: bus, XDG_RUNTIME_DIR: world.root })
  const daemon = spawn('dbus-daemon', ['--session', '--print-address', '--address', bus], { env })
  await once(daemon.stdout, 'data')
  const keyring = spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], { env })
  await new Promise<void>((written) => keyring.stdin.end('password', written))
  execFileSync('gdbus', ['wait', '--session', '--timeout', '120', 'org.freedesktop.secrets'], { env })
  return () => [keyring, daemon].forEach((process) => process.kill())
}

test('a held message shows in the rail, and a chat is paired by QR code', async ({ page, world, open }) => {
  const stopKeyring = await startKeyring(world)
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
  stopKeyring()
})
