<script lang="ts">
  import { call } from '../api/call'
  import { Resource } from '../lib/resource.svelte'
  import { common } from '../lib/strings'
  import AddOutside from '../outside/AddOutside.svelte'
  import OutsideDialog from '../outside/OutsideDialog.svelte'
  import { t as outside } from '../outside/strings'
  import Button from '../ui/Button.svelte'
  import Harnesses from '../welcome/Harnesses.svelte'
  import { ConfigFile } from './file.svelte'
  import HarnessDialog from './HarnessDialog.svelte'
  import Setting from './Setting.svelte'
  import { t } from './strings'

  const file = new ConfigFile()
  // Any change to the config may change what is found.
  const diagnosis = new Resource(() => (file.value || file.error ? call('doctor', {}) : undefined))
  let editing = $state<string>()
  let adding = $state(false)
  const edited = $derived(diagnosis.value?.harnesses?.find(({ name }) => name === editing))
  const onclose = () => (editing = undefined)
</script>

<Harnesses {diagnosis}>
  {#snippet actions(harness)}
    <Button
      kind="quiet"
      icon="settings"
      label={t.configure(harness.title || harness.name)}
      onclick={() => (editing = harness.name)}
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
    <Setting label={outside.title} hint={outside.hint}>
      <Button icon="plus" onclick={() => (adding = true)}>{common.add}…</Button>
    </Setting>
    <Setting label={t.sandbox}><span class="muted">{diagnosis.value.sandbox}</span></Setting>
    <Setting label="Git"><span class="muted">{diagnosis.value.git}</span></Setting>
  </div>
{/if}

{#if adding}
  <AddOutside {file} onadded={(name) => (editing = name)} onclose={() => (adding = false)} />
{:else if edited?.outside}
  <OutsideDialog harness={edited} {file} {onclose} />
{:else if edited}
  <HarnessDialog harness={edited} {file} {onclose} />
{/if}
