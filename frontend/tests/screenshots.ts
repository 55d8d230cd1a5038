// Takes every screen in both themes and languages, and in the smallest window, into test-results/screens, and the README's pictures.
import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { expect, test } from './fixtures'
import { after, before, leafIds, leafNeeds, stories } from './sample'
import { brief, claude, shell, type World } from './world'

const roomy = { width: 1360, height: 860 }
const smallest = { width: 760, height: 480 }
test.use({ viewport: roomy, deviceScaleFactor: 1.5 })

/** An adapter that changes a file and reports a price. One of its tasks in `flaw` breaks the checks. */
function pretend(vendor: string, model: string, usd: number, flaw: string) {
  const script = `if grep -qE '${flaw}'; then echo 'export {' >> src/http/errors.js; else date +%N >> NOTES.md; fi; mkdir .router-artifacts
    echo '{"usd": ${usd}, "tokens_in": 84000, "tokens_out": 3100}' > .router-artifacts/cost.json`
  return { ...shell, args: ['-c', script], vendor, models: [model] }
}

function monthOfSpend(world: World) {
  const pairs = [
    { adapter: 'claude-native', model: 'sonnet', billing: 'subscription', usd: 0.9, repo: world.repo },
    { adapter: 'deepseek', model: 'flash', billing: 'metered', usd: 0.2, repo: world.repo },
    { adapter: 'codex', model: 'mini', billing: 'metered', usd: 0.5, repo: join(world.root, 'billing-api') },
  ]
  return Array.from({ length: 29 }, (_, index) => index + 1).flatMap((ago) =>
    pairs.map((pair, n) => ({
      ...pair,
      day: new Date(Date.now() - ago * 864e5).toLocaleDateString('sv'),
      usd: pair.usd * (1.3 + Math.sin(ago * (1.7 + n))) * (ago % 7 < 2 ? 0.2 : 1),
      tokens_in: 210_000,
      tokens_out: 9000,
    })),
  )
}

async function shoot(page: Page, name: string) {
  await expect(page.locator('p[role=status].muted:not(.progress)')).toHaveCount(0)
  await page.mouse.move(0, 0)
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme })
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme)
    await page.screenshot({ path: `test-results/screens/${name}-${colorScheme}.png`, animations: 'disabled' })
  }
  await page.setViewportSize(smallest)
  await page.screenshot({ path: `test-results/screens/${name}-narrow.png`, animations: 'disabled' })
  await page.setViewportSize(roomy)
}

for (const [language, story] of Object.entries(stories)) {
  test.describe(language, () => {
    test.use({ locale: language === 'zh' ? 'zh-CN' : 'en-US' })

    test('every screen', async ({ page, world, open }) => {
      const take = (name: string) => shoot(page, `${name}-${language}`)
      world.enterNewRepo('storefront')
      world.commit(before)
      await world.seed({ spend: monthOfSpend(world) })
      const writes = Object.entries(after).map(([write, content]) => ({ write, content }))
      const adapters = {
        'claude-native': await claude({
          [story.task]: [
            { say: story.plan, read: 'src/http/client.js' },
            ...writes,
            { run: 'node --test' },
            { say: story.summary },
          ],
          [story.waiting]: [{ say: story.plan, read: 'package.json' }, { run: 'npm install date-fns@4 --save-exact' }],
          [story.leaves[2]]: [{ say: story.plan, read: 'package.json' }, { hang: true }],
          [story.running]: [{ say: story.plan, read: 'src/http/client.js' }, { hang: true }],
        }),
        deepseek: pretend('deepseek', 'flash', 0.04, 'flaky|index|不稳定|索引'),
        codex: pretend('openai', 'mini', 0.31, 'flaky|不稳定'),
        docs: { ...shell, args: ['-c', 'date > $(date +%N).md'], vendor: 'deepseek' },
        'kimi-native': {},
        'team-bot': { kind: 'bot-webhook-poll', webhook_url: `${process.env.TROIKA_STAGE}/bot`, stable_tree: true },
      }
      world.config({ adapters, checks: ['node --test', 'node --check src/http/errors.js'] })

      await open('', world.home)
      await page.locator('.card li').first().waitFor()
      await take('first-run')

      for (const [index, title] of story.done.entries()) {
        const { id, state } = world.troika('run', '--adapter', index % 2 ? 'deepseek' : 'codex', title)
        world.troika(state === 'review' ? 'land' : 'discard', id)
      }
      const failed = world.troika('run', '--adapter', 'deepseek', story.failed)
      world.troika('retry', failed.id, '--adapter', 'codex')
      world.troika('wait', failed.id)
      const send = (...args: string[]) =>
        world.troika('run', '--adapter', 'claude-native', '--budget', language === 'zh' ? '5cny' : '1usd', ...args)
      const [main, waiting] = [send(story.task), send(story.waiting), send('--detach', story.running)]

      await page.reload()
      await page.locator('main textarea').fill(story.draft)
      await page.getByTestId('route').getByRole('button').click()
      await take('home')
      await page.keyboard.press('Control+k')
      await take('palette')
      await page.keyboard.press('Escape')
      await page.locator('.tools [aria-expanded]').last().click()
      await take('options')

      for (const [name, screen, ready] of [
        ['approval', `task/${waiting.id}`, '.dock section .primary:enabled'],
        ['timeline', `task/${main.id}/timeline`, '.fence .keyword'],
        ['attempts', `task/${failed.id}/attempts`, 'dl'],
        ['failed', `task/${failed.id}/changes`, '.added'],
        ['insights', 'insights', 'table'],
        ['settings', 'settings', '.setting'],
        ['harnesses', 'settings/harnesses', '.card li'],
        ['phone', 'settings/phone', '.card li'],
        ['memory', 'settings/memory', 'h2'],
        ['missing', 'task/0123', '.empty'],
        ['secrets', 'settings/secrets', '.card li code'],
        ['repository', 'settings/repositories', '.vendors label + label'],
      ]) {
        await open(screen)
        await page.locator(ready).first().waitFor()
        await take(name)
      }

      for (const [name, screen, opener, ready] of [
        ['harness', 'settings/harnesses', 'li:has-text("Claude Code") button', 'dialog select'],
        ['outside', 'settings/harnesses', 'li:has-text("team-bot") button', 'dialog ol'],
        ['add-outside', 'settings/harnesses', '.setting button', 'dialog .notice'],
        ['pair', 'settings/phone', '.card li button', 'dialog h2'],
        ['retry', `task/${failed.id}/timeline`, '.notice button + button', 'dialog table'],
      ]) {
        await open(screen)
        await page.locator(opener).first().click()
        await page.locator(ready).waitFor()
        await take(name)
        await page.keyboard.press('Escape')
      }

      await open(`task/${main.id}/changes`)
      await page.locator('.added', { hasText: 'idempotency-key' }).locator('.number').last().click()
      await page.keyboard.insertText(story.comment)
      await page.keyboard.press('Enter')
      await take('review')
      copyFileSync(
        `test-results/screens/review-${language}-light.png`,
        `../docs/images/review${language === 'zh' ? '-zh' : ''}.png`,
      )
      await page.keyboard.press('s')
      await take('split')
      await page.keyboard.press('l')
      await take('land')

      const leaves = story.leaves.map((prompt, n) => ({
        id: leafIds[n],
        prompt,
        needs: leafNeeds[n],
        adapter: n === 2 ? 'claude-native' : 'docs',
      }))
      world.write(join(world.root, 'plan.yaml'), JSON.stringify({ leaves }))
      const plan = world.troika('plan', 'run', '--detach', join(world.root, 'plan.yaml'))
      await open(`task/${plan.id}`)
      await page.locator('button.card:nth-of-type(2):has(.good) ~ button.card .spin').click()
      await page.locator('.markdown').waitFor()
      await take('plan')
    })

    test('when things go wrong', async ({ page, world, open, context }) => {
      const take = async (name: string, ready: string) => {
        await page.locator(ready).first().waitFor()
        await shoot(page, `${name}-${language}`)
      }
      world.config({ adapters: { 'claude-native': { bin: 'absent' }, 'codex-native': { bin: 'absent' } } })
      world.commit({ Makefile: 'test:\n\ttrue\n' })
      await open()
      await page.locator('main textarea').fill(story.draft)
      await take('no-harness', '.preview .warn')

      world.write(join(world.home, 'config.yaml'), 'discover: false\nconcurency: 2\n')
      await page.reload()
      await take('bad-config', '[role=alert]')
      await open('settings')
      await take('bad-config-settings', '.empty')

      const script = [{ ask: story.task, options: story.done.slice(0, 3) }]
      world.config({ adapters: { shell, 'claude-native': await claude({ [story.waiting]: script }) } })
      await open(`task/${world.troika('run', '--adapter', 'claude-native', story.waiting).id}`)
      await take('question', '.option:enabled')
      const run = (...commands: string[]) => world.troika('run', '--adapter', 'shell', brief(story.task, ...commands))
      await open(`task/${run('seq 5', 'echo No such module >&2', 'exit 3').id}`)
      await take('error', '.dock .notice')
      const { id } = run('echo theirs > README.md', 'head -c 17000000 /dev/zero > Large.png')
      world.commit({ 'README.md': 'mine\n' })
      world.troika('land', id)
      await open(`task/${id}`)
      await take('conflict', '.body :text-matches("large|太大")')

      world.commit({ '.router/harness-router.yaml': 'setup: [npm ci]\nchecks: [npm test]\n' })
      await open()
      await take('trust', 'section .output')
      await context.route('**/api/*', (route) => route.abort())
      world.troika('stop')
      await take('offline', '.toasts .floating')
    })
  })
}
