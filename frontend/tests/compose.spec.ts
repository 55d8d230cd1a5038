import { join } from 'node:path'
import { button, expect, expectAccessible, expectState, region, taskBox, test } from './fixtures'
import { png } from './pictures'
import { brief, shell } from './world'

test('a first run shows the harnesses, takes a repository and its checks, and starts a task', async ({
  page,
  world,
  open,
}) => {
  world.config({ adapters: { shell, gone: { ...shell, bin: 'no-such-program' } } })
  world.commit({ Makefile: 'test:\n\ttrue\n' })
  await open('', world.home)
  await expect(taskBox(page)).toBeFocused()
  await expect(page.getByRole('listitem').filter({ hasText: 'shell' })).toContainText('Found')
  await expect(page.getByRole('listitem').filter({ hasText: 'gone' })).toContainText('Not found')
  await expectAccessible(page)

  const folder = page.getByRole('textbox', { name: 'Folder of a git repository' })
  await folder.fill(world.home)
  await folder.press('Enter')
  await expect(page.getByRole('alert')).toContainText(/repository/)
  await folder.fill(`"${world.repo}"`)
  await folder.press('Enter')
  await button(page, 'Use these').click()
  await expect(page.getByText('You can change them in Settings')).toBeVisible()

  await taskBox(page).fill(brief('Greet', 'echo hello > hello.txt'))
  await taskBox(page).press('Enter')
  await expectState(page, 'Ready to review')
  await expect(region(page, 'Timeline')).toContainText('make test')
})

test('Enter that confirms Chinese input does not send, and a draft survives a restart', async ({
  page,
  world,
  open,
}) => {
  world.commit({ 'src/登录.ts': '' })
  await open()
  await expect(button(page, /sample/)).toBeVisible()
  const input = await page.context().newCDPSession(page)
  await input.send('Input.imeSetComposition', { text: 'xiufu', selectionStart: 5, selectionEnd: 5 })
  await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 })
  await input.send('Input.insertText', { text: '修复' })
  // WebKit ends the composition first, and then reports the key with this code.
  await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 })

  await page.keyboard.type('@登')
  await expect(page.getByRole('option', { name: 'src/登录.ts' })).toBeVisible()
  await page.keyboard.press('Enter')
  await expect(taskBox(page)).toHaveValue('修复@src/登录.ts ')
  await taskBox(page).evaluate(
    (box, bytes) => {
      const clipboardData = new DataTransfer()
      clipboardData.items.add(new File([new Uint8Array(bytes)], 'shot.png', { type: 'image/png' }))
      box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }))
    },
    [...png(1, 1)],
  )
  await expect(page.getByRole('img', { name: 'Image 1' })).toBeVisible()
  await button(page, 'Options').click()
  await page.getByLabel('Budget').fill('5cny')

  await page.reload()
  await expect(taskBox(page)).toHaveValue('修复@src/登录.ts ')
  await expect(page.getByRole('img', { name: 'Image 1' })).toBeVisible()
  expect(world.troika<unknown[]>('ls')).toEqual([])

  await button(page, 'Remove image 1').click()
  await taskBox(page).press('Enter')
  await expectState(page, 'Answered')
  expect(world.troika('show').options.budget).toBe('5cny')
  await page.getByRole('link', { name: 'New task' }).click()
  await expect(taskBox(page)).toHaveValue('')
})

test('the route shows as you type, and one click overrides it', async ({ page, world, open }) => {
  world.config({ adapters: { shell, careful: shell }, rules: [{ else: { then: { adapter: 'shell' } } }] })
  await open()
  await taskBox(page).fill('Fix the typo')
  await expect(page.getByTestId('route').locator('strong')).toHaveText('shell')
  await button(page, 'Change').click()
  await page.getByRole('radio', { name: 'careful' }).check()
  await expect(page.getByTestId('route').locator('strong')).toHaveText('careful')

  await button(page, 'Options').click()
  await page.getByLabel('Deadline').fill('soon')
  await expect(page.getByTestId('route')).toContainText('not a length of time')
  await taskBox(page).press('Enter')
  await expect(page.getByRole('alert')).toContainText('"soon" is not a length of time')
  await expect(page.getByText('not a length of time')).toHaveCount(1)
  await button(page, 'Options').click()
  await page.getByLabel('Deadline').fill('2h')
  await expect(page.getByRole('alert')).toBeHidden()
  await taskBox(page).press('Enter')
  await expectState(page, 'Answered')
  expect(world.troika('show').adapter).toBe('careful')
})

test('a broken config is named once, and coming back from other programs shows what they changed', async ({
  page,
  world,
  open,
}) => {
  await open()
  await expect(button(page, /sample/)).toContainText('main')
  await taskBox(page).fill('Fix the typo')
  const comeBack = () => page.evaluate(() => dispatchEvent(new Event('focus')))
  world.write(join(world.home, 'config.yaml'), 'discover: false\nconcurency: 2\n')
  await comeBack()
  await expect(page.getByRole('alert')).toContainText('concurency')
  await expect(page.getByText('concurency')).toHaveCount(1)

  world.config({})
  world.git('switch', '-qc', 'topic')
  await comeBack()
  await expect(button(page, /sample/)).toContainText('topic')
  await expect(page.getByTestId('route').locator('strong')).toHaveText('shell')
})

test('a repository’s own config runs nothing until it is read and trusted', async ({ page, world, open }) => {
  world.commit({ '.router/harness-router.yaml': 'checks: ["test -f README.md"]\n' })
  await open()
  await expect(page.getByText('test -f README.md')).toBeVisible()
  await taskBox(page).fill('Look round')
  await taskBox(page).press('Enter')
  await expect(page.getByRole('alert')).toContainText('until you have read and accepted them')
  await button(page, 'Trust these files').click()
  await expect(button(page, 'Trust these files')).toBeHidden()
  await taskBox(page).press('Enter')
  await expectState(page, 'Answered')
})
