<script lang="ts">
  import { call } from '../api/call'
  import { bytes } from '../lib/format'
  import { Resource } from '../lib/resource.svelte'
  import { toast } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Copyable from '../ui/Copyable.svelte'
  import Pending from '../ui/Pending.svelte'
  import Segmented from '../ui/Segmented.svelte'
  import { ConfigFile } from './file.svelte'
  import Section from './Section.svelte'
  import Setting from './Setting.svelte'
  import { t } from './strings'
  import TextSetting from './TextSetting.svelte'

  const file = new ConfigFile()
  const atLogin = new Resource(() => call('autostart', {}))
  const cleanUp = async () => toast({ text: t.freed(bytes((await call('gc', {})).freed_bytes)) })
</script>

{#snippet choice(key: string, label: string, value: string, options: Record<string, string>, hint?: string)}
  <Setting {label} {hint}>
    {#snippet children(save)}
      <Segmented {label} {options} {value} onchange={(chosen) => save(file.set({ [key]: chosen }))} />
    {/snippet}
  </Setting>
{/snippet}

{#if file.value?.user}
  {const user = $derived(file.value.user)}
  <Section title={t.appearance}>
    {@render choice('language', t.language, user.language ?? '', { '': t.system, en: 'English', zh: '简体中文' })}
    {@render choice('theme', t.theme, user.theme ?? '', { '': t.system, light: t.light, dark: t.dark })}
    <Setting label={t.atLogin} hint={t.atLoginHint}>
      {#snippet children(save)}
        <input
          type="checkbox"
          role="switch"
          aria-label={t.atLogin}
          bind:checked={() => atLogin.value?.on ?? false, (on) => save(call('autostart', { on }).then(atLogin.reload))}
        />
      {/snippet}
    </Setting>
  </Section>

  <Section title={t.routing}>
    {@render choice(
      'prefer',
      t.prefer,
      user.prefer ?? 'balanced',
      { cost: t.cheap, balanced: t.balanced, quality: t.quality },
      t.preferHint,
    )}
    <TextSetting {file} key="max_attempts" label={t.maxAttempts} value={user.max_attempts} placeholder="3" numeric />
    <TextSetting {file} key="concurrency" label={t.concurrency} value={user.concurrency} placeholder="4" numeric />
    {#each ['task', 'day', 'month'] as const as span (span)}
      <TextSetting
        {file}
        key="budgets.{span}"
        label={t[`${span}Budget`]}
        value={user.budgets?.[span]}
        placeholder={t.budgetExample}
      />
    {/each}
  </Section>

  <Section title={t.network}>
    <TextSetting
      {file}
      key="proxy"
      label={t.proxy}
      hint={t.proxyHint}
      value={user.proxy}
      placeholder={t.proxyExample}
    />
    <Setting label={t.region} hint={t.regionHint}>
      {#snippet children(save)}
        <input
          type="checkbox"
          role="switch"
          aria-label={t.region}
          bind:checked={() => user.region === 'cn', (on) => save(file.set({ region: on ? 'cn' : '' }))}
        />
      {/snippet}
    </Setting>
  </Section>

  <Section title={t.storage}>
    <Setting label={t.configFile} tall><Copyable text={file.value.user_file} /></Setting>
    <Setting label={t.cleanUpTitle} hint={t.cleanUpHint}>
      <Button icon="trash" onclick={cleanUp}>{t.cleanUp}</Button>
    </Setting>
  </Section>
{:else}
  <Pending error={file.error} retry={file.reload} />
{/if}
