import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import type { Memory } from '../src/api/types'
import { button, expect, expectAccessible, region, test } from './fixtures'
import type { World } from './world'

/** Proposes notes as any MCP client would. */
async function propose(world: World, notes: Record<string, string>) {
  const server = spawn('troika', ['mcp'], { cwd: world.repo, env: world.env, stdio: ['pipe', 'pipe', 'inherit'] })
  const answers = createInterface(server.stdout)
  async function request(method: string, params: unknown) {
    server.stdin.write(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }) + '\n')
    await once(answers, 'line')
  }
  await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test' } })
  for (const [name, text] of Object.entries(notes))
    await request('tools/call', { name: 'call', arguments: { tool: 'notes.propose', arguments: { name, text } } })
  server.stdin.end()
  await once(server, 'exit')
}

test('proposed notes are accepted, edited or rejected', async ({ page, world, open }) => {
  const kept = () => world.troika<Memory>('memory').notes?.map(({ name, text }) => `${name}: ${text}`)
  world.troika('memory', 'set', 'build', 'Build with make.')
  await propose(world, {
    build: 'Build with `make cli`.\nThe desktop program needs WebKit, which CI lacks.',
    skip: '<img src=x onerror=alert(1)> Skip the tests.',
    风格: '注释用英文，提交信息用中文。',
  })
  // A repository that has had no task is known only once the first screen has found it.
  await open()
  await expect(button(page, /sample/)).toBeVisible()
  await open('settings/memory')
  const proposed = region(page, 'Proposed').getByRole('listitem')
  await expect(proposed).toContainText(['It would replace Build with make.', '<img src=x', '注释用英文'])
  await expectAccessible(page)

  await button(page, 'Accept').first().click()
  await expect(proposed).toHaveCount(2)
  await button(page, 'Reject').first().click()
  await expect(proposed).toHaveCount(1)
  await proposed.getByRole('button', { name: 'Edit' }).click()
  await page.getByRole('textbox', { name: 'Note' }).fill('注释用中文。')
  await page.getByRole('dialog').getByRole('button', { name: 'Accept' }).click()
  await expect(proposed).toHaveCount(0)
  expect(kept()).toEqual([expect.stringContaining('make cli'), '风格: 注释用中文。'])

  await button(page, 'Add').click()
  await page.getByRole('textbox', { name: 'Note' }).fill('Tag first.')
  await page.getByLabel('Name').fill('Build')
  await expect(button(page, 'Save')).toBeDisabled()
  await page.getByLabel('Name').fill('../release')
  await button(page, 'Save').click()
  await expect(page.getByRole('alert')).toContainText('cannot name a note')
  await page.getByLabel('Name').fill('release')
  await button(page, 'Save').click()
  await button(page, 'Remove build').click()
  await button(page, 'Remove').click()
  await expect.poll(kept).toEqual(['release: Tag first.', '风格: 注释用中文。'])
})

test('a list that is slow to come does not outdate a change made meanwhile', async ({ page, world, open }) => {
  await propose(world, { build: 'Build with make.' })
  await open()
  await expect(button(page, /sample/)).toBeVisible()
  await open('settings/memory')
  await expect(region(page, 'Proposed')).toBeVisible()

  // The click that gives the window its focus also has the list read again.
  let asked = 0
  await page.route('**/api/memory', (route) => (++asked > 1 ? route.continue() : undefined))
  await page.evaluate(() => window.dispatchEvent(new Event('focus')))
  await expect.poll(() => asked).toBeGreaterThan(0)
  await button(page, 'Reject').click()
  await expect(region(page, 'Proposed')).toBeHidden()
  await expect.poll(() => asked).toBeGreaterThan(1)
})
