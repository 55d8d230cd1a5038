<script lang="ts">
  import { untrack } from 'svelte'
  import type { HarnessReport } from '../api/types'
  import { common } from '../lib/strings'
  import Dialog from '../ui/Dialog.svelte'
  import Field from '../ui/Field.svelte'
  import Notice from '../ui/Notice.svelte'
  import { keyPart, unlessEmpty, type ConfigFile } from './file.svelte'
  import { t } from './strings'
  import Trial from './Trial.svelte'

  let { harness, file, onclose }: { harness: HarnessReport; file: ConfigFile; onclose: () => void } = $props()

  const {
    bin = '',
    base_url = '',
    api_key = '',
    proxy = '',
    models = [],
  } = untrack(() => file.value?.user?.adapters?.[harness.name] ?? {})
  const before = { bin, base_url, api_key, proxy, models: models.join(', ') }
  const form = $state({ ...before })
  const keys = $derived(
    Object.fromEntries(Object.keys(file.value?.user?.credentials ?? {}).map((name) => [`{{CRED.${name}}}`, name])),
  )
  const edited = $derived((Object.keys(before) as (keyof typeof before)[]).filter((key) => form[key] !== before[key]))

  function save() {
    const values = { ...form, models: unlessEmpty(form.models.split(/[\s,，]+/).filter(Boolean)) }
    return file.set(Object.fromEntries(edited.map((key) => [`adapters.${keyPart(harness.name)}.${key}`, values[key]])))
  }
</script>

<Dialog title={harness.title || harness.name} action={common.save} disabled={!edited.length} onsubmit={save} {onclose}>
  <Field label={t.program}>
    <input class="input" spellcheck="false" placeholder={harness.program} bind:value={form.bin} />
  </Field>
  <Field label={t.baseURL} hint={t.baseURLHint}>
    <input class="input" spellcheck="false" placeholder={harness.base_url} bind:value={form.base_url} />
  </Field>
  <Field label={t.apiKey}>
    <select class="input" bind:value={form.api_key}>
      <option value="">{t.ownLogin}</option>
      {#each Object.entries(keys) as [value, name] (value)}<option {value}>{name}</option>{/each}
      {#if api_key && !keys[api_key]}<option value={api_key}>{t.inFile}</option>{/if}
    </select>
  </Field>
  <div class="row">
    <Field label={t.models}>
      <input class="input" spellcheck="false" placeholder={harness.models?.join(', ')} bind:value={form.models} />
    </Field>
    <Field label={t.proxy}>
      <input class="input" spellcheck="false" placeholder={file.value?.user?.proxy} bind:value={form.proxy} />
    </Field>
  </div>
  {#if harness.discovered}<Notice>{t.namingConsents}</Notice>{/if}
  <Trial adapter={harness.name} disabled={!!harness.missing || edited.length > 0} />
</Dialog>
