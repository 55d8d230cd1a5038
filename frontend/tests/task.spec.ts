import { join } from 'node:path'
import { button, expect, expectAccessible, expectState, region, taskBox, test } from './fixtures'
import { brief, claude, shell } from './world'

test('a real harness asks, and each answer reaches it', async ({ page, world, open }) => {
  const script = [
    { run: 'npm publish --tag "next\u202Etsetal"' },
    { run: 'git tag v1' },
    { run: 'git tag v1' },
    { run: 'python3 -c "print(6 * 7)" > answer.txt' },
    { ask: 'Which colour?', options: ['Red', 'Blue'] },
    { say: 'All **done**.' },
  ]
  world.config({ adapters: { 'claude-native': await claude({ Release: script }) } })
  await open()
  await expect(button(page, /sample/)).toBeVisible()
  await taskBox(page).fill('Release it')
  await taskBox(page).press('Enter')

  const card = region(page, 'Request for approval')
  await expect(card).toContainText('npm publish --tag "nextU+202Etsetal"')
  await expect(card).toContainText('normally invisible')
  await expect(page).toHaveTitle('(1) Troika')
  await expect(button(page, 'Allow once')).toBeEnabled()
  await expectAccessible(page)
  await button(page, 'Deny…').click()
  await page.keyboard.type('Not from here')
  await page.keyboard.press('Enter')

  await expect(card).toContainText('git tag v1')
  await button(page, 'Always allow').click()
  await expect(card).toContainText('print(6 * 7)')
  await expect(button(page, 'Allow once')).toBeEnabled()
  await page.keyboard.press('Control+Enter')
  await card.getByRole('button', { name: 'Blue' }).click()

  await expectState(page, 'Ready to review')
  const timeline = region(page, 'Timeline')
  await expect(timeline.locator('.markdown strong')).toHaveText('done')
  await expect(timeline.getByRole('button', { name: /git tag v1/ })).toHaveText([/web\s*Allowed/, /v1\s*$/])
  await timeline.getByRole('button', { name: /^Bash npm publish/ }).click()
  await expect(timeline.locator('pre')).toContainText('Not from here')
  expect(world.read(join(world.troika('show').worktree, 'answer.txt'))).toBe('42\n')
})

test('keys that were meant for something else answer no request', async ({ page, world, open }) => {
  const script = [{ run: 'git tag first' }, { run: 'git tag second' }, { hang: true }]
  world.config({ adapters: { 'claude-native': await claude({ Tag: script }) } })
  const { id } = world.troika('run', 'Tag it')
  await open(`task/${id}`)
  await expect(button(page, 'Allow once')).toBeEnabled()
  await page.keyboard.press('Control+k')
  await page.keyboard.type('Allow once')
  world.troika('approve', id)
  await expect(page.locator('.dock')).toContainText('git tag second')
  await page.keyboard.press('Enter')
  await expect(page.locator('.toasts')).toContainText('already')

  await expect(button(page, 'Always allow')).toBeEnabled()
  const followUp = page.getByRole('textbox', { name: 'Follow up' })
  await followUp.fill('Not that one')
  await page.keyboard.press('Control+Shift+Enter')
  await expect(followUp).toHaveValue('')
  expect(world.troika('show', id).approval?.detail).toBe('git tag second')
})

test('a question that comes in mid-sentence leaves the follow-up box alone', async ({ page, world, open }) => {
  const script = [
    { run: 'git tag first' },
    { ask: 'Which port?', options: ['80', '8080'] },
    { ask: 'Which host?', options: ['a', 'b'] },
    { hang: true },
  ]
  world.config({ adapters: { 'claude-native': await claude({ Serve: script }) } })
  const { id } = world.troika('run', 'Serve it')
  await open(`task/${id}`)
  const followUp = page.getByRole('textbox', { name: 'Follow up' })
  await followUp.pressSequentially('Also ')
  world.troika('approve', id)
  await expect(button(page, '8080')).toBeEnabled()
  await page.keyboard.type('update the docs')
  await page.keyboard.press('Enter')
  await expect(page.locator('.toasts')).toContainText('Answer the question first')
  await expect(followUp).toHaveValue('Also update the docs')

  // Once emptied, the box is as good as the card's for an answer.
  await followUp.fill('')
  await page.keyboard.type('8080')
  await page.keyboard.press('Enter')
  await expect(page.locator('.dock')).toContainText('Which host?')
  await expect(followUp).toHaveValue('')
  await page.keyboard.type('localhost')
  await page.keyboard.press('Enter')
  await expectState(page, 'Running')
})

test('the rest of a reason does not deny the request that took its place', async ({ page, world, open }) => {
  const script = [{ run: 'git tag first' }, { run: 'git tag second' }, { hang: true }]
  world.config({ adapters: { 'claude-native': await claude({ Tag: script }) } })
  const { id } = world.troika('run', 'Tag it')
  await open(`task/${id}`)
  await button(page, 'Deny…').click()
  await page.keyboard.type('Please ')
  world.troika('approve', id)
  await expect(page.locator('.dock')).toContainText('git tag second')
  await page.keyboard.type('do not')
  await page.keyboard.press('Enter')
  await expect(page.locator('.toasts')).toContainText('has closed')
  expect(world.troika('show', id).approval?.detail).toBe('git tag second')

  await page.keyboard.press('d')
  await page.keyboard.press('Enter')
  await expectState(page, 'Running')
})

test('among rivals, the card says who asks', async ({ page, world, open }) => {
  const rival = await claude({ Tag: [{ run: 'git tag first' }, { hang: true }] })
  world.config({ adapters: { 'claude-native': { ...rival, models: ['sonnet', 'opus'] } } })
  const { id } = world.troika('run', '--best-of', '2', 'Tag it')
  await open(`task/${id}`)
  const card = region(page, 'Request for approval')
  const first = await card.getByText(/^Attempt [12] · claude/).innerText()
  await button(page, 'Allow once').click()
  await expect(card).toContainText(first.startsWith('Attempt 1') ? 'Attempt 2' : 'Attempt 1')
})

test('hostile text stays text', async ({ page, world, open }) => {
  const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
  const answer = `${markup}\n\n![pixel](http://127.0.0.1:9/p.png) [run](javascript:document.title=1) [docs](https://example.test/)`
  world.commit({ 'answer.md': answer })
  const { id } = world.run(
    `<b>Bold</b> ${markup}`,
    'mkdir -p .router-artifacts && cp answer.md .router-artifacts/timeline.md',
    `cp answer.md '<i>name.html'`,
    String.raw`printf 'if (admin) { \342\200\256 } \342\200\213ok 👩‍💻\n' > trojan.js`,
  )
  await open(`task/${id}/timeline`)
  const timeline = region(page, 'Timeline')
  await expect(page.getByRole('heading', { level: 1 })).toContainText('<b>Bold</b>')
  await expect(timeline.locator('.markdown').first()).toContainText(markup)
  await expect(timeline.getByRole('link', { name: 'docs' }).first()).toHaveAttribute('href', 'https://example.test/')
  await expect(page.locator('main img, main script, main b, a[href^="javascript"]')).toHaveCount(0)

  await open(`task/${id}/changes`)
  const diff = region(page, 'Changes')
  await expect(diff.getByRole('heading', { name: '<i>name.html' })).toBeVisible()
  await expect(diff).toContainText(markup)
  await expect(diff).toContainText('if (admin) { U+202E } U+200Bok 👩‍💻')
  await expect(page.locator('main img, main script, main i')).toHaveCount(0)
  await expect(page).toHaveTitle('(1) Troika')
})

test('a task is stopped, followed up, tried again elsewhere, and its attempts compared', async ({
  page,
  world,
  open,
}) => {
  const other = { ...shell, args: ['-c', 'echo other > other.txt'] }
  world.config({ adapters: { shell, other } })
  const slow = brief('Slow work', 'test -f begun || { echo > begun; echo Started; sleep 600; }')
  const { id } = world.troika('run', '--detach', '--adapter', 'shell', '--budget', '2usd', slow)
  await open(`task/${id}`)
  await expect(
    region(page, 'Timeline')
      .locator('.entry')
      .filter({ hasText: /^\s*Started/ }),
  ).toBeVisible()
  await expect(page.locator('header')).toContainText('— / $2.00')
  await button(page, 'Stop').click()
  await expectState(page, 'Stopped')

  await page.getByRole('textbox', { name: 'Follow up' }).fill(brief('Now finish', 'echo done > done.txt'))
  await page.keyboard.press('Enter')
  await expectState(page, 'Ready to review')

  await button(page, 'More actions').click()
  await button(page, 'Try another harness…').click()
  await page.getByRole('radio', { name: 'other' }).check()
  await button(page, 'Start').click()
  await page.getByRole('link', { name: /Attempts/ }).click()
  await expect(region(page, 'Attempt 2')).toContainText('Succeeded')
  await expectState(page, 'Ready to review')
  await expectAccessible(page)
  await region(page, 'Attempt 1').getByRole('button', { name: 'Review this attempt' }).click()
  await expect(region(page, 'Changes').getByRole('heading')).toHaveText(['begun', 'done.txt'])
})

test('when the engine goes away the page says so, comes back, and misses no event', async ({
  page,
  world,
  open,
  context,
}) => {
  const { id } = world.run('Question', 'echo First answer')
  await open(`task/${id}`)
  const timeline = region(page, 'Timeline')
  await expect(timeline.locator('.markdown')).toHaveText(['First answer'])

  // The page is kept from starting the next engine, so that all of this happens behind its back.
  await context.route('**/api/list', (route) => route.abort())
  const gone = page.getByText('The engine is not answering')
  // An engine that dies between two polls is replaced unnoticed.
  await expect(async () => {
    if (await gone.isHidden()) process.kill(world.troika<{ pid: number }>('status').pid, 'SIGKILL')
    await expect(gone).toBeVisible({ timeout: 5000 })
  }).toPass()
  world.troika('reply', id, 'While you were away')
  world.troika('wait', id)
  world.run('Another question')
  await context.unrouteAll()

  await expect(gone).toBeHidden()
  await expect(timeline.locator('.prompt')).toHaveText([/Question/, 'While you were away'])
  await expect(timeline.locator('.markdown')).toHaveText(['First answer', 'First answer'])
  await expect(region(page, 'Tasks').getByRole('link')).toHaveText([/Another question/, /Question/])
})

test('a streaming timeline follows the end, and holds still once the reader scrolls back', async ({
  page,
  world,
  open,
}) => {
  const { id } = world.run('Question')
  await open(`task/${id}`)
  const timeline = region(page, 'Timeline')
  const first = timeline.locator('.prompt').first()
  // A page that opened late in the stream would not have its start.
  await expect(first).toBeVisible()
  world.troika('reply', id, brief('Talk', 'for n in $(seq 2000); do echo "Line $n"; sleep 0.05; done'))
  const measure = () => timeline.evaluate((list) => ({ top: list.scrollTop, height: list.scrollHeight }))
  await expect.poll(async () => (await measure()).top).toBeGreaterThan(300)
  await timeline.evaluate((list) => list.scrollTo(0, 0))
  await expect(button(page, 'Jump to the latest')).toBeVisible()
  const [prompt, before] = [await first.boundingBox(), await measure()]
  await expect.poll(async () => (await measure()).height).toBeGreaterThan(before.height + 200)
  expect(await first.boundingBox()).toEqual(prompt)
})

test('an idle page asks for nothing', async ({ page, world, open }) => {
  await page.clock.install()
  const { id } = world.run('Question', 'echo Answer')
  const asked: string[] = []
  await open(`task/${id}`)
  await expect(region(page, 'Timeline').locator('.markdown')).toBeVisible()
  await expect(region(page, 'Tasks')).toContainText('Question')
  // The browser fetches the tab's icon after each change of address, in its own time.
  page.on('request', (request) => request.url().endsWith('/icon.svg') || asked.push(request.url()))
  await page.clock.runFor('30:00')
  // The long poll may be renewed once, if the task's last change was still on its way.
  expect(asked.filter((url) => !url.endsWith('/watch'))).toEqual([])
  expect(asked.length).toBeLessThan(2)
})

test('long lists load as they are scrolled, and search reaches what is not loaded', async ({ page, world, open }) => {
  const id = await world.seed({ tasks: 260, events: 900 })
  await open(`task/${id}`)
  const [rail, timeline] = [region(page, 'Tasks'), region(page, 'Timeline')]
  await expect(timeline.getByText('Event 900 is')).toBeInViewport()
  await expect(async () => {
    await timeline.evaluate((list) => list.scrollTo(0, 0))
    await rail.evaluate((list) => list.scrollTo(0, list.scrollHeight))
    await expect(timeline.getByText('Event 3 is')).toBeInViewport({ timeout: 300 })
    await expect(rail.getByText('Question 1', { exact: true })).toBeInViewport({ timeout: 300 })
  }).toPass({ intervals: [50] })
  expect(await page.locator('.cell').count()).toBeLessThan(120)
  await button(page, 'Jump to the latest').click()
  await expect(timeline.getByText('Event 900 is')).toBeInViewport()

  await page.reload()
  await page.getByLabel('Search tasks').fill('question 77')
  await expect(rail.getByRole('link')).toHaveText([/Question 177/, /Question 77/])
})
