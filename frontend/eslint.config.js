import js from '@eslint/js'
import svelte from 'eslint-plugin-svelte'
import { defineConfig } from 'eslint/config'
import globals from 'globals'
import ts from 'typescript-eslint'

export default defineConfig(
  { ignores: ['dist', 'test-results'] },
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
    rules: {
      eqeqeq: ['error', 'smart'],
      // Text from a task, a harness or a diff stays text.
      'no-restricted-properties': ['error', { property: 'innerHTML' }, { property: 'insertAdjacentHTML' }],
      'svelte/no-at-html-tags': 'error',
    },
  },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: ts.parser } } },
  // These scripts lie outside this folder and run inside other programs. `make lint` names them.
  { files: ['**/*.cjs', '**/testdata/*.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['automation/*.js'],
    languageOptions: { globals: { $: 'readonly', Application: 'readonly', ObjC: 'readonly' } },
    // osascript calls run, and reading a property of an Objective-C object calls that method.
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { varsIgnorePattern: '^run$' }],
      '@typescript-eslint/no-unused-expressions': 'off',
    },
  },
)
