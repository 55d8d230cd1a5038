<!-- @component The config's credentials and the keyring's entries. A value goes in, and never comes back. -->
<script lang="ts">
  import { call } from '../api/call'
  import type { Source } from '../api/types'
  import { Resource } from '../lib/resource.svelte'
  import { common } from '../lib/strings'
  import { messageOf } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import Field from '../ui/Field.svelte'
  import Icon from '../ui/Icon.svelte'
  import Notice from '../ui/Notice.svelte'
  import Pending from '../ui/Pending.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { ConfigFile, keyPart } from './file.svelte'
  import { t } from './strings'

  const file = new ConfigFile()
  const stored = new Resource(() => call('secrets', {}))
  let adding = $state<{ name: string; value: string; replaces?: string }>()
  let deleting = $state<string>()

  const credentials = $derived(file.value?.user?.credentials ?? {})
  const secrets = $derived.by((): [string, Source][] => {
    const unnamed = (stored.value ?? []).filter(
      (name) => !Object.values(credentials).some((source) => source.from_keyring === name),
    )
    return Object.entries({
      ...Object.fromEntries(unnamed.map((name) => [name, { from_keyring: name }])),
      ...credentials,
    })
  })

  async function add(name: string, value: string) {
    const entry = credentials[name]?.from_keyring ?? name
    stored.put(await call('set_secret', { name: entry, value }))
    await file.set({ [`credentials.${keyPart(name)}`]: { from_keyring: entry } })
  }

  async function remove(name: string) {
    const entry = credentials[name]?.from_keyring ?? name
    // The config goes first: it refuses while a harness still uses the secret.
    if (credentials[name]) await file.set({ [`credentials.${keyPart(name)}`]: null })
    if (stored.value?.includes(entry)) stored.put(await call('delete_secret', { name: entry }))
  }
</script>

<section class="stack">
  <div class="row">
    <div class="grow">
      <h2>{t.secrets}</h2>
      <p class="muted">{t.secretsHint}</p>
    </div>
    <Button icon="plus" onclick={() => (adding = { name: '', value: '' })}>{common.add}</Button>
  </div>
  {#if stored.error}<Notice tone="warn"><Sentence text={messageOf(stored.error)} /></Notice>{/if}
  {#if file.value}
    <ul class="card rows">
      {#each secrets as [name, source] (name)}
        <li class="row">
          <Icon name="key" tone="muted" />
          <code>{name}</code>
          <span class="grow clip small muted">
            {source.from_keyring ? t.keyring : Object.entries(source).flat().join(': ')}
          </span>
          {#if source.from_keyring}
            <Button kind="quiet" onclick={() => (adding = { name, value: '', replaces: name })}>{t.replace}</Button>
            <Button kind="quiet" icon="trash" label={t.removeEntry(name)} onclick={() => (deleting = name)} />
          {/if}
        </li>
      {:else}
        <li class="muted">{t.noSecrets}</li>
      {/each}
    </ul>
  {:else}
    <Pending error={file.error} retry={file.reload} />
  {/if}
</section>

{#if adding}
  {const [name, value] = $derived([adding.name.trim(), adding.value.trim()])}
  {const taken = $derived(name !== adding.replaces && secrets.some(([other]) => other === name))}
  <Dialog
    title={t.storeSecret}
    action={taken ? t.replace : common.save}
    danger={taken}
    disabled={!name || !value}
    onsubmit={() => add(name, value)}
    onclose={() => (adding = undefined)}
  >
    <Field label={t.secretName}>
      <input class="input" spellcheck="false" placeholder="deepseek" bind:value={adding.name} />
    </Field>
    <Field label={t.secretValue}>
      <input class="input" type="password" autocomplete="off" bind:value={adding.value} />
    </Field>
    {#if taken}<Notice tone="warn">{t.secretTaken}</Notice>{/if}
  </Dialog>
{:else if deleting}
  {const name = $derived(deleting)}
  <Dialog
    title={t.deleteSecret(name)}
    action={common.remove}
    danger
    onsubmit={() => remove(name)}
    onclose={() => (deleting = undefined)}
  >
    <p class="muted">{t.deleteSecretHint}</p>
  </Dialog>
{/if}
