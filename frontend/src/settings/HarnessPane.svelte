<script lang="ts">
  import { call } from '../api/call'
  import type { HarnessReport } from '../api/types'
  import { Resource } from '../lib/resource.svelte'
  import Button from '../ui/Button.svelte'
  import Harnesses from '../welcome/Harnesses.svelte'
  import { ConfigFile } from './file.svelte'
  import HarnessDialog from './HarnessDialog.svelte'
  import Setting from './Setting.svelte'
  import { t } from './strings'

  const file = new ConfigFile()
  // Any change to the config may change what is found.
  const diagnosis = new Resource(() => (file.value || file.error ? call('doctor', {}) : undefined))
  let editing = $state.raw<HarnessReport>()
</script>

<Harnesses {diagnosis}>
  {#snippet actions(harness)}
    <Button
      kind="quiet"
      icon="settings"
      label={t.configure(harness.title || harness.name)}
      onclick={() => (editing = harness)}
    />
  {/snippet}
</Harnesses>

{#if diagnosis.value}
  <div class="card rows">
    <Setting label={t.discover} hint={t.discoverHint}>
      {#snippet children(save)}
        <input
          type="checkbox"
          role="switch"
          aria-label={t.discover}
          bind:checked={() => file.value?.user?.discover ?? true, (discover) => save(file.set({ discover }))}
        />
      {/snippet}
    </Setting>
    <Setting label={t.sandbox}><span class="muted">{diagnosis.value.sandbox}</span></Setting>
    <Setting label="Git"><span class="muted">{diagnosis.value.git}</span></Setting>
  </div>
{/if}

{#if editing}<HarnessDialog harness={editing} {file} onclose={() => (editing = undefined)} />{/if}
