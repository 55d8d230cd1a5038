import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { button, expect, expectAccessible, expectState, region, taskBox, test } from './fixtures'
import { png } from './pictures'
import { brief, numbered } from './world'

test('a review shows every kind of change', async ({ page, world, open }) => {
  await page.setViewportSize({ width: 1280, height: 2000 })
  world.config({ checks: ['echo all good'] })
  world.commit({
    'src/app.go': `package app\n\n${numbered(60, '// note')}func Retries() int { return 3 }\n`,
    'src/old.txt': numbered(20),
    'logo.png': png(4, 4),
    'big.png': png(9, 7),
  })
  const { id } = world.run(
    'Change everything',
    "sed -i 's/return 3/return 5/' src/app.go",
    'mv src/old.txt src/new.txt && cp big.png logo.png',
    String.raw`printf '\0\1' > data.bin && echo locked > package-lock.json && echo 'package app' > src/app_test.go`,
    'mkdir -p .github/workflows && echo "on: push" > .github/workflows/ci.yml',
  )
  await open(`task/${id}`)
  const diff = region(page, 'Changes')
  await expect(region(page, 'Checks and findings')).toContainText(
    /1 check passed.*Tests were changed.*CI files were changed/s,
  )
  await expect(diff.locator('.marked')).toHaveText(['3', '5'])
  await expect(diff.locator('.added .keyword').filter({ hasText: 'return' })).toBeVisible()
  await expect(diff.getByRole('heading', { name: 'src/old.txt → src/new.txt' })).toBeVisible()
  await expect(diff.locator('figcaption')).toHaveText([/Before\s*4 × 4/, /After\s*9 × 7/])
  await expect(diff).toContainText('A binary file')
  await expect(diff).not.toContainText('locked')
  await button(page, 'Fold or unfold package-lock.json').click()
  await expect(diff).toContainText('locked')
  await expectAccessible(page)

  await button(page, 'Show more lines').click()
  await expect(diff.getByText('// note 38')).toBeVisible()
  await button(page, '39 unchanged lines').click()
  await expect(
    diff
      .locator('.line')
      .filter({ hasText: /note 1$/ })
      .getByLabel('Comment on line 3'),
  ).toHaveCount(2)

  await page.getByRole('radio', { name: 'Split' }).check()
  await expect(diff.locator('.pair').filter({ hasText: 'return 3' })).toContainText('return 5')
  await diff.locator('.header').filter({ hasText: 'app.go' }).getByLabel('Viewed').check()
  await page.reload()
  await expect(page.getByText('1 of 7 viewed')).toBeVisible()
  await expect(diff).not.toContainText('return 5')
})

test('line comments go back as one follow-up', async ({ page, world, open }) => {
  world.commit({ 'a.txt': 'old\nkept\n' })
  const { id } = world.run('Edit', "sed -i 's/old/new/' a.txt")
  await open(`task/${id}`)
  await page.locator('.removed .number').first().click()
  await page.keyboard.type('Keep this')
  await page.keyboard.press('Enter')
  await button(page, 'Comment on line 2').first().click()
  await page.keyboard.insertText('这里要改')
  await page.reload()

  await button(page, 'Send 2 comments').click()
  await page.getByLabel('Anything else').fill(brief('And this', 'echo b > b.txt'))
  await button(page, 'Send').click()
  await expect(region(page, 'Timeline').locator('.prompt')).toHaveText([
    /Edit/,
    /And this.*a\.txt.*Keep this.*a\.txt.*这里要改/s,
  ])
  await expect(page.getByRole('link', { name: 'Changes 2' })).toBeVisible()
  await button(page, 'Review').click()
  await expect(region(page, 'Changes').getByRole('heading')).toHaveText(['a.txt', 'b.txt'])
  await expect(page.getByText('Not sent yet')).toHaveCount(0)
})

test('chosen files and hunks land with the edited message, and undo and discard come back', async ({
  page,
  world,
  open,
}) => {
  world.commit({ 'a.txt': numbered(30) })
  const start = world.git('rev-parse', 'HEAD')
  const { id } = world.run('Edit', "sed -i 's/^line 2$/TOP/; s/^line 28$/BOTTOM/' a.txt", 'echo b > b.txt')
  await open(`task/${id}`)
  await page.getByLabel('Land change 1 of a.txt').uncheck()
  await page.getByLabel('Land b.txt').uncheck()
  await button(page, 'Land 1 of 2').click()
  await page.getByLabel('Commit message').fill('只改底部')
  await expectAccessible(page)
  await page.getByRole('dialog').getByRole('button', { name: 'Land' }).click()
  await expectState(page, 'Landed')
  expect(world.git('log', '-1', '--format=%s')).toBe('只改底部')
  expect(world.read('a.txt')).toBe(numbered(30).replace('line 28', 'BOTTOM'))
  expect(existsSync(join(world.repo, 'b.txt'))).toBe(false)

  await button(page, 'Undo').click()
  await expectState(page, 'Ready to review')
  expect(world.git('rev-parse', 'HEAD')).toBe(start)
  await button(page, 'Discard').click()
  await expectState(page, 'Discarded')
  await button(page, 'Undo').click()
  await expectState(page, 'Ready to review')
})

test('what was left out and the edited message outlast a reload, until the file changes', async ({
  page,
  world,
  open,
}) => {
  world.commit({ 'a.txt': numbered(30) })
  const { id } = world.run(
    'Edit',
    "sed -i 's/^line 2$/TOP/; s/^line 28$/BOTTOM/' a.txt",
    'echo b > b.txt; echo c > c.txt',
  )
  await open(`task/${id}`)
  for (const part of ['change 1 of a.txt', 'b.txt', 'c.txt']) await page.getByLabel(`Land ${part}`).uncheck()
  await button(page, 'Land 1 of 3').click()
  await page.getByLabel('Commit message').fill('Only the bottom')
  await page.reload()
  await expect(button(page, 'Land 1 of 3')).toBeEnabled()

  world.troika('reply', id, '$ echo better > c.txt')
  await button(page, 'Land 2 of 3').click()
  await page.keyboard.press('Control+Enter')
  await expectState(page, 'Landed')
  expect(world.git('show', '--name-only', '--format=%s')).toBe('Only the bottom\n\na.txt\nc.txt')
  expect(world.read('a.txt')).toBe(numbered(30).replace('line 28', 'BOTTOM'))
})

test('a new revision waits for the comment that is being typed', async ({ page, world, open }) => {
  const { id } = world.run('Edit', 'echo a > a.txt')
  await open(`task/${id}`)
  await page.locator('.added .number').last().click()
  await page.keyboard.type('On to the ')
  world.troika('reply', id, '$ echo b > b.txt')
  await expect(page.getByRole('link', { name: 'Changes 2' })).toBeVisible()
  await expectState(page, 'Ready to review')
  await page.keyboard.type('next level')
  await page.keyboard.press('Enter')
  await expect(page.locator('.added')).toHaveText(['a', 'b'])
  await expect(page.locator('.thread')).toContainText('On to the next level')
})

test('a new revision waits for the commit message too, and does not land unseen', async ({ page, world, open }) => {
  const { id } = world.run('Edit', 'echo a > a.txt')
  await open(`task/${id}`)
  await button(page, 'Land').click()
  await page.getByLabel('Commit message').fill('Fix ')
  world.troika('reply', id, '$ echo b > b.txt')
  await expect(page.getByRole('link', { name: 'Changes 2' })).toBeVisible()
  await expectState(page, 'Ready to review')
  await page.keyboard.type('the index')
  await page.keyboard.press('Control+Enter')
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('changed')
  await page.keyboard.press('Escape')
  await expect(page.locator('.added')).toHaveText(['a', 'b'])
  await page.keyboard.press('l')
  await expect(page.getByLabel('Commit message')).toHaveValue('Fix the index')
})

test('a conflict is handed back to the harness, and then lands', async ({ page, world, open }) => {
  const { id } = world.run('Retitle', "echo '# Task' > README.md")
  world.commit({ 'README.md': '# Mine\n' })
  await open(`task/${id}`)
  const land = async () => {
    await button(page, 'Land').click()
    await page.getByRole('dialog').getByRole('button', { name: 'Land' }).click()
  }
  await land()
  await expectState(page, 'Conflict')
  await expect(page.locator('.notice')).toContainText('README.md')
  await button(page, 'Ask the harness to resolve it').click()
  await expectState(page, 'Ready to review')
  await expect(page.locator('.removed')).toHaveText('# Mine')
  await land()
  await expectState(page, 'Landed')
  expect(world.read('README.md')).toBe('# Task\n')
})

test('failed work shows its check, and goes on only by name', async ({ page, world, open }) => {
  world.config({ max_attempts: 1, checks: ['! grep -r bug README.md'] })
  const { id } = world.run('Break it', 'echo a bug >> README.md')
  await open(`task/${id}/changes`)
  await expect(region(page, 'Checks and findings')).toContainText(/1 check failed.*a bug/s)
  await button(page, 'Pull request').click()
  await button(page, 'Push and open').click()
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('remote')
  await button(page, 'Cancel').click()
  await button(page, 'Land anyway').click()
  await page.getByRole('dialog').getByRole('button', { name: 'Land anyway' }).click()
  await expectState(page, 'Landed')
})

test('a task goes from the box to a commit by keyboard alone', async ({ page, world, open }) => {
  await open()
  await expect(button(page, /sample/)).toBeVisible()
  await expect(taskBox(page)).toBeFocused()
  await page.keyboard.press('Tab')
  await page.keyboard.press('Control+i')
  await page.keyboard.type('Two files')
  await page.keyboard.press('Shift+Enter')
  await page.keyboard.insertText('$ echo a > a.txt; echo b > b.txt')
  await page.keyboard.press('Enter')
  await expectState(page, 'Ready to review')

  await page.keyboard.press('Control+i')
  await page.keyboard.press('Control+k')
  await page.keyboard.type('two fi')
  await expect(page.getByRole('option', { name: /Two files/ })).toBeVisible()
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await expect(page.locator('.added')).toHaveText(['a', 'b'])

  await page.keyboard.press('v')
  await expect(page.getByText('1 of 2 viewed')).toBeVisible()
  await page.keyboard.press('n')
  await expect(page.locator('.cursor')).toHaveText('b')
  await page.keyboard.press('c')
  await expect(page.getByRole('textbox', { name: 'Comment on line 1' })).toBeFocused()
  await page.keyboard.press('Escape')
  await page.keyboard.press('x')
  await page.keyboard.press('l')
  await expect(page.getByLabel('Commit message')).toBeFocused()
  await page.keyboard.press('Control+Enter')
  await expectState(page, 'Landed')
  expect(world.git('show', '--name-only', '--format=')).toBe('a.txt')
})

test('a long diff keeps its file’s name in view, and find reaches files that were never shown', async ({
  page,
  world,
  open,
}) => {
  const { id } = world.run('Many', 'for n in $(seq 100 160); do seq 80 > f$n.txt; done', 'echo Needle >> f150.txt')
  await open(`task/${id}`)
  const diff = region(page, 'Changes')
  await expect(diff.locator('.added').first()).toBeVisible()
  await page.keyboard.press('Control+f')
  await page.keyboard.type('needle')
  await expect(page.getByRole('search')).toContainText('0 / 1')
  await page.keyboard.press('Enter')
  await expect(page.locator('.cursor')).toHaveText('Needle')
  await expect(page.locator('.cursor')).toBeInViewport()
  await expect(diff.locator('.stuck h2')).toHaveText('f150.txt')
  await expect(page.locator('.entry.current')).toContainText('f150.txt')
  expect(await diff.locator('.pair').count()).toBeLessThan(200)

  await page.getByLabel('Filter files').fill('f103')
  await region(page, 'Changed files').getByRole('button', { name: /f103/ }).click()
  await expect(diff.getByRole('heading', { name: 'f103.txt' })).toBeInViewport()
})

test('files that are too much for one call all show, and one that is too large alone says so', async ({
  page,
  world,
  open,
}) => {
  const bulk = `${'x'.repeat(999)}\n`.repeat(3500)
  world.commit(Object.fromEntries([...'abcde'].map((name) => [name, `${bulk}1\n2\n3\n`])))
  const { id } = world.run('Append', 'for name in a b c d e; do echo "End of $name" >> $name; done', 'cat a b > f')
  await page.setViewportSize({ width: 1280, height: 1600 })
  await open(`task/${id}`)
  await expect(page.locator('.added')).toHaveText([...'abcde'].map((name) => `End of ${name}`))
  await expect(region(page, 'Changes').getByText('too large to show')).toHaveCount(1)
})
