import { defineConfig } from '@playwright/test'

if (!process.env.TROIKA_STAGE) throw new Error('Run these tests with `npm test`, which cuts them off from the network.')

export default defineConfig({
  // A loaded machine is slow, and no test measures time by these.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  fullyParallel: true,
  workers: 2,
  reporter: 'list',
  use: {
    viewport: { width: 1280, height: 800 },
    locale: 'en-US',
    // Contrast that is measured halfway through a fade would fail now and then.
    contextOptions: { reducedMotion: 'reduce' },
    actionTimeout: 60_000,
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: process.env.CHROMIUM, args: ['--disable-gpu', '--font-render-hinting=none'] },
  },
  projects: [
    { name: 'flows', testMatch: 'tests/*.spec.ts' },
    { name: 'bench', testMatch: 'tests/{bench,large}.ts', timeout: 900_000 },
    { name: 'screenshots', testMatch: 'tests/screenshots.ts', timeout: 900_000 },
  ],
})
