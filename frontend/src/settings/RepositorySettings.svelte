<!-- @component What the user sets for one repository. Key it by the repository. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '../api/call'
  import { Resource } from '../lib/resource.svelte'
  import Pending from '../ui/Pending.svelte'
  import { ConfigFile, unlessEmpty } from './file.svelte'
  import ListSetting from './ListSetting.svelte'
  import Section from './Section.svelte'
  import Setting from './Setting.svelte'
  import { t } from './strings'

  let { repo }: { repo: string } = $props()

  const file = new ConfigFile(untrack(() => repo))
  const diagnosis = new Resource(() => call('doctor', { repo }))
  const local = $derived(file.value?.local ?? {})
  const shared = $derived(file.value?.shared ?? {})
  const vendors = $derived(
    [...(diagnosis.value?.harnesses ?? []).map(({ vendor }) => vendor), ...(local.vendors ?? [])]
      .filter((vendor, index, all) => vendor && all.indexOf(vendor) === index)
      .sort(),
  )

  type Edit = (now: string[]) => string[]

  const saver = (key: string, list: (now: typeof local) => string[] | undefined) => (edit: Edit) =>
    file.edit(({ local }) => ({ [key]: unlessEmpty(edit(list(local ?? {}) ?? [])) }))
  const commands = (checks: { run: string }[] = []) => checks.map(({ run }) => run)

  /** A check keeps its timeout and paths, also when its command is edited in place. */
  const saveChecks = (edit: Edit) =>
    file.edit(({ local }) => {
      const before = local?.checks ?? []
      const runs = edit(commands(before))
      const was = (run: string, index: number) =>
        runs.length === before.length ? before[index] : before.find((check) => check.run === run)
      return { checks: unlessEmpty(runs.map((run, index) => ({ ...was(run, index), run }))) }
    })

  const allowVendor = (vendor: string, allowed: boolean) =>
    file.edit(({ local }) => ({
      vendors: vendors.filter((other) => (other === vendor ? allowed : (local?.vendors?.includes(other) ?? true))),
    }))

  const ruleExamples = [
    ['deny', 'git push *'],
    ['ask', 'rm *'],
    ['allow', 'npm test *'],
  ] as const
  const grantExamples = [
    ['read', '~/datasets'],
    ['write', '~/.gradle'],
    ['env', 'DATABASE_URL'],
    ['sockets', '/run/postgresql'],
  ] as const
</script>

{#if file.value}
  <Section title={t.preparing}>
    <ListSetting
      label={t.setup}
      hint={t.setupHint}
      example="npm ci"
      entries={local.setup}
      shared={shared.setup}
      onsave={saver('setup', (now) => now.setup)}
    />
    <ListSetting
      label={t.copy}
      hint={t.copyHint}
      example=".env.test"
      entries={local.copy}
      shared={shared.copy}
      onsave={saver('copy', (now) => now.copy)}
    />
    <ListSetting
      label={t.checks}
      hint={t.checksHint}
      example="npm test"
      entries={commands(local.checks)}
      shared={commands(shared.checks)}
      onsave={saveChecks}
    />
  </Section>

  <Section title={t.sharing}>
    <Setting label={t.vendors} hint={shared.vendors && `${t.fromShared}: ${shared.vendors.join(', ')}`} tall>
      {#snippet children(save)}
        <div class="vendors row wrap">
          <label class="row">
            <input
              type="checkbox"
              bind:checked={() => !local.vendors, (any) => save(file.set({ vendors: any ? null : vendors }))}
            />
            {t.anyVendor}
          </label>
          {#each vendors as vendor (vendor)}
            <label class="row">
              <input
                type="checkbox"
                bind:checked={() => local.vendors?.includes(vendor) ?? true, (on) => save(allowVendor(vendor, on))}
              />
              {vendor}
            </label>
          {/each}
        </div>
      {/snippet}
    </Setting>
  </Section>

  <Section title={t.approvals}>
    {#each ruleExamples as [rule, example] (rule)}
      <ListSetting
        label={t[rule]}
        hint={rule === 'deny' ? t.denyHint : undefined}
        {example}
        entries={local.approvals?.[rule]}
        shared={shared.approvals?.[rule]}
        onsave={saver(`approvals.${rule}`, (now) => now.approvals?.[rule])}
      />
    {/each}
  </Section>

  <Section title={t.grants}>
    {#each grantExamples as [grant, example] (grant)}
      <ListSetting
        label={t[grant]}
        {example}
        entries={local.sandbox?.[grant]}
        onsave={saver(`sandbox.${grant}`, (now) => now.sandbox?.[grant])}
      />
    {/each}
  </Section>
{:else}
  <Pending error={file.error} retry={file.reload} />
{/if}

<style>
  .vendors {
    gap: var(--s2) var(--s4);
    padding-top: var(--s1);
  }
</style>
