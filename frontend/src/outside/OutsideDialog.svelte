<!-- @component Looks after a program that is reached by bot or by window, as `troika outside` does. -->
<script lang="ts">
  import { call } from '../api/call'
  import type { HarnessReport } from '../api/types'
  import { draft } from '../compose/draft.svelte'
  import RepoPicker from '../compose/RepoPicker.svelte'
  import { Resource } from '../lib/resource.svelte'
  import { common } from '../lib/strings'
  import { keyPart, type ConfigFile } from '../settings/file.svelte'
  import Setting from '../settings/Setting.svelte'
  import Trial from '../settings/Trial.svelte'
  import Button from '../ui/Button.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import Notice from '../ui/Notice.svelte'
  import Guide from './Guide.svelte'
  import { t } from './strings'

  let { harness, file, onclose }: { harness: HarnessReport; file: ConfigFile; onclose: () => void } = $props()

  const adapter = $derived(harness.name)
  const key = $derived(`adapters.${keyPart(adapter)}`)
  const known = new Resource(() => call('repositories', {}))
  let repo = $derived(draft.repo.value || known.value?.[0] || '')
  let removing = $state(false)
  let freed = $state<number>()

  async function confirmStop() {
    freed = undefined
    freed = (await call('outside_stopped', { adapter, repo }))?.length ?? 0
  }
</script>

<Dialog title={t.setUp(harness.title || adapter)} wide {onclose}>
  <p class="muted">{t.warning}</p>
  <div class="row">
    <RepoPicker kind="plain" value={repo} known={known.value ?? []} onpick={(root) => (repo = root)} />
    <span class="small muted">{t.steps}</span>
  </div>
  {#if repo}{#key repo}<Guide {adapter} {repo} />{/key}{/if}
  <Trial {adapter} disabled={!!harness.missing} />
  <div class="card rows">
    <Setting label={t.unattended} hint={t.unattendedHint}>
      {#snippet children(save)}
        <input
          type="checkbox"
          role="switch"
          aria-label={t.unattended}
          bind:checked={
            () => file.value?.user?.adapters?.[adapter]?.unattended ?? false,
            (on) => save(file.set({ [`${key}.unattended`]: on || null }))
          }
        />
      {/snippet}
    </Setting>
    <Setting label={t.left} hint={t.leftHint}>
      {#snippet children(save)}<Button disabled={!repo} onclick={() => save(confirmStop())}>
          {t.stopped}
        </Button>{/snippet}
    </Setting>
    <Setting label={t.removeTitle} hint={t.removeHint}>
      <Button kind="danger" onclick={() => (removing = true)}>{common.remove}…</Button>
    </Setting>
  </div>
  {#if freed !== undefined}<Notice tone="good">{t.freed(freed)}</Notice>{/if}
</Dialog>

{#if removing}
  <Dialog
    title={t.confirmRemove(adapter)}
    action={common.remove}
    danger
    onsubmit={() => file.set({ [key]: null }).then(onclose)}
    onclose={() => (removing = false)}
  >
    <p class="muted">{t.confirmRemoveHint}</p>
  </Dialog>
{/if}
