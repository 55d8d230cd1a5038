<script lang="ts">
  import type { ConfigFile } from './file.svelte'
  import Setting from './Setting.svelte'

  interface Props {
    file: ConfigFile
    key: string
    label: string
    hint?: string
    value?: string | number
    placeholder: string
    numeric?: boolean
  }

  let { file, key, label, hint, value, placeholder, numeric }: Props = $props()
  // What is not a number goes as it is, so that the engine can say what is wrong with it.
  const parse = (text: string) => (numeric && /^\d+$/.test(text) ? Number(text) : text)
</script>

<Setting {label} {hint}>
  {#snippet children(save)}
    <input
      class={['input', { numeric }]}
      aria-label={label}
      spellcheck="false"
      value={value ?? ''}
      {placeholder}
      onchange={({ currentTarget }) => save(file.set({ [key]: parse(currentTarget.value.trim()) }))}
    />
  {/snippet}
</Setting>

<style>
  input {
    width: 220px;
  }
  .numeric {
    width: 64px;
  }
</style>
