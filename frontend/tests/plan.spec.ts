import { join } from 'node:path'
import { button, expect, expectAccessible, expectState, region, taskBox, test } from './fixtures'
import { brief, shell } from './world'

test('a plan is followed leaf by leaf, and steered past a failure', async ({ page, world, open }) => {
  world.config({ max_attempts: 1 })
  const file = join(world.root, 'plan.yaml')
  const leaves = [
    { id: 'base', prompt: brief('Lay the base', 'echo Base laid; echo > base.txt') },
    { id: 'bad', needs: ['base'], prompt: brief('Go wrong', 'exit 1') },
    { id: 'slow', needs: ['base'], prompt: brief('Take long', 'echo Working on it; sleep 600') },
    { id: 'top', needs: ['bad', 'slow'], prompt: brief('Top it off', 'cp base.txt top.txt') },
  ]
  world.write(file, JSON.stringify({ leaves }))
  await open(`task/${world.troika('plan', 'run', '--detach', file).id}`)
  const leaf = (title: string) => region(page, 'Leaves of the plan').getByRole('button', { name: title })
  await expect(leaf('Go wrong')).toContainText('Failed')
  await expect(leaf('Top it off')).toContainText('Pending')

  await leaf('Lay the base').click()
  await expect(region(page, 'Timeline').locator('.markdown')).toHaveText('Base laid')
  await leaf('Take long').click()
  await expect(region(page, 'Timeline').getByText('Working on it', { exact: true })).toBeVisible()
  await expectAccessible(page)
  await button(page, 'Pause').click()
  await expect(leaf('Take long')).toContainText('Paused')
  await expect(button(page, 'Resume')).toBeVisible()
  await button(page, 'Skip').click()
  await expect(leaf('Take long')).toContainText('Skipped')
  await expectState(page, 'Failed')
  await page.keyboard.press('k')
  await expect(leaf('Go wrong')).toHaveAttribute('aria-pressed', 'true')
  await button(page, 'Skip').click()

  await expectState(page, 'Ready to review')
  await expect(page.getByText('2 of 4 done')).toBeVisible()
  await button(page, 'Review').click()
  await expect(region(page, 'Changes').getByRole('heading')).toHaveText(['base.txt', 'top.txt'])
})

test('a conductor’s plan is edited before it runs, and a bad edit is kept to be mended', async ({
  page,
  world,
  open,
}) => {
  const chief = { ...shell, args: ['-c', "printf '```yaml\\nleaves: [{id: one, prompt: Think}]\\n```\\n'"] }
  world.config({ adapters: { shell, chief }, plans: { conductor: 'chief' } })
  await open()
  await expect(button(page, /sample/)).toBeVisible()
  await button(page, 'Options').click()
  await page.getByLabel('Plan first').check()
  await taskBox(page).fill('Do the big thing')
  await taskBox(page).press('Enter')

  const card = region(page, 'Request for approval')
  await expect(card).toContainText('prompt: Think')
  await button(page, 'Edit').click()
  await card.getByLabel('Plan').fill('leaves: [{id: a, prompt: x, needs: [nothing]}]')
  await button(page, 'Allow').click()
  await expect(page.locator('.toasts')).toContainText('nothing')
  await expect(card.getByLabel('Plan')).toHaveValue(/nothing/)
  await card.getByLabel('Plan').fill('leaves: [{id: mine, adapter: shell, prompt: "$ echo > mine.txt"}]')
  await page.reload()
  await expect(button(page, 'Allow')).toBeEnabled()
  await page.keyboard.press('Control+Enter')
  await expectState(page, 'Ready to review')
  expect(world.troika('show').leaves).toMatchObject([{ id: 'mine', state: 'done' }])
})
