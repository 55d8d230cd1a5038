import { join } from 'node:path'
import { button, expect, expectState, region, test } from './fixtures'
import { brief, shell, stage } from './world'

test('a pull request carries the ticked files, and its address is shown', async ({ page, world, open }) => {
  for (const line of (await stage('/forge', world.root)).split('\n')) {
    const [name = '', value] = line.split('=')
    world.env[name] = value
  }
  const remote = join(world.root, 'remote.git')
  world.git('clone', '-q', '--bare', '.', remote)
  world.git('remote', 'add', 'origin', remote)
  const { id } = world.run('Two files', 'echo a > a.txt; echo b > b.txt')
  await open(`task/${id}`)
  await region(page, 'Changed files').getByLabel('Land b.txt').uncheck()
  await button(page, 'Pull request').click()
  await button(page, 'Push and open').click()
  await expect(page.locator('.dock .notice').getByRole('link')).toHaveAttribute('href', /pull\/7$/)
  expect(world.git('-C', remote, 'diff', '--name-only', 'main', `troika/${id}`)).toBe('a.txt')
})

test('a landing that waits for its checks can go without them', async ({ page, world, open }) => {
  world.config({ checks: ['test ! -f newer.txt || sleep 600'] })
  const { id } = world.run('Add', 'echo a > a.txt')
  world.commit({ 'newer.txt': 'newer\n' })
  await open(`task/${id}`)
  await button(page, 'Land').click()
  await page.getByLabel('Commit message').fill('In a hurry')
  await page.keyboard.press('Control+Enter')
  await expect(page.getByRole('dialog').getByRole('button', { name: 'Close' })).toBeVisible()
  await button(page, 'Land now').click()
  await expectState(page, 'Landed')
  await expect(page.getByRole('dialog')).toBeHidden()
  expect(world.git('show', '--name-only', '--format=%s')).toBe('In a hurry\n\na.txt')
})

test('a rewind takes the review back to an earlier checkpoint', async ({ page, world, open }) => {
  const { id } = world.run('First', 'echo a > a.txt')
  world.troika('reply', id, brief('Second', 'echo b > b.txt'))
  world.troika('wait', id)
  await open(`task/${id}`)
  const files = region(page, 'Changes').getByRole('heading')
  await expect(files).toHaveText(['a.txt', 'b.txt'])
  await button(page, 'More actions').click()
  await button(page, 'Rewind to an earlier checkpoint…').click()
  await page.getByLabel('at checkpoint 1').check()
  await button(page, 'Rewind').click()
  await expect(files).toHaveText(['a.txt'])
})

test('a verifier’s fault is named as one, and shown at its line', async ({ page, world, open }) => {
  const findings = JSON.stringify([{ path: 'a.txt', line: 1, text: 'Off by one', fault: true }])
  const second = { ...shell, vendor: 'other', args: ['-c', `echo '${findings}'`] }
  world.config({ adapters: { shell, second }, max_attempts: 1 })
  const { id } = world.troika('run', '--verify', '--adapter', 'shell', brief('Add', 'echo a > a.txt'))
  await open(`task/${id}/changes`)
  await expect(region(page, 'Checks and findings')).toContainText(/The verifier found 1 fault.*a.txt:1/s)
  await expect(page.locator('.thread')).toContainText(/second.*Fault.*Off by one/s)
})
