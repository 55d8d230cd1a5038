import { svelte } from '@sveltejs/vite-plugin-svelte'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  plugins: [svelte()],
  build: { target: ['chrome111', 'safari16.4'], modulePreload: { polyfill: false }, reportCompressedSize: false },
  // One test reads the engine's whole source, which is slow on a cold or loaded machine.
  test: { include: ['src/**/*.test.ts'], isolate: false, maxWorkers: 1, testTimeout: 120_000 },
})
