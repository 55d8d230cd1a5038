<!-- @component Every command on offer and every task, behind one search field. It doubles as the list of shortcuts. -->
<script lang="ts">
  import { tick } from 'svelte'
  import { call } from '../api/call'
  import type { Row } from '../api/types'
  import { commands, type Command } from '../lib/commands.svelte'
  import { baseName } from '../lib/format'
  import { onKeys } from '../lib/keys'
  import { go } from '../lib/place.svelte'
  import { pause, Resource } from '../lib/resource.svelte'
  import { attempt } from '../lib/toasts.svelte'
  import { Choice } from '../ui/choice.svelte'
  import CommandLabel from '../ui/CommandLabel.svelte'
  import Icon from '../ui/Icon.svelte'
  import { modal } from '../ui/modal'
  import Options from '../ui/Options.svelte'
  import StateIcon from '../ui/StateIcon.svelte'
  import { t } from './strings'

  let { onclose }: { onclose: () => void } = $props()
  let query = $state('')

  // What is on offer is fixed on opening, so that an approval that arrives meanwhile cannot slip under Enter.
  const offered = commands()
  const matches = (title: string) =>
    query
      .toLowerCase()
      .split(/\s+/)
      .every((word) => title.toLowerCase().includes(word))
  const found = new Resource((signal) => {
    const request = { all: true, query, limit: 8 }
    return query.trim() ? pause(80, signal).then(() => call('list', request, signal)) : undefined
  })
  const entries = $derived<(Command | Row)[]>([
    ...offered.filter((command) => matches(command.title)),
    ...(found.value?.tasks ?? []).filter((row) => matches(`${row.title} ${row.id}`)),
  ])

  const choice = new Choice(
    () => entries,
    async (entry) => {
      onclose()
      await tick()
      if ('run' in entry) await attempt(entry.run)
      else go('task', entry.id)
    },
  )
</script>

<dialog
  class="floating"
  aria-label={t.palette}
  {onclose}
  onclick={(event) => event.target === event.currentTarget && onclose()}
  {@attach modal}
>
  <div class="row">
    <Icon name="search" tone="muted" />
    <input
      class="bare"
      role="combobox"
      aria-label={t.paletteHint}
      aria-expanded={entries.length > 0}
      aria-controls="palette"
      aria-activedescendant={entries.length ? `palette-${choice.index}` : undefined}
      placeholder={t.paletteHint}
      bind:value={query}
      oninput={() => (choice.index = 0)}
      onkeydown={onKeys({ ...choice.keys, 'mod+k': onclose })}
    />
  </div>
  {#if entries.length}
    <Options id="palette" label={t.commands} {entries} {choice}>
      {#snippet children(entry)}
        {#if 'run' in entry}
          <CommandLabel command={entry} />
        {:else}
          <StateIcon state={entry.state} />
          <bdi class="grow clip">{entry.title}</bdi>
          <span class="muted small">{baseName(entry.repo)}</span>
        {/if}
      {/snippet}
    </Options>
  {:else}
    <p class="muted">{t.nothing}</p>
  {/if}
</dialog>

<style>
  dialog {
    width: 600px;
    margin: 14vh auto auto;
    padding: 0;
  }
  dialog::backdrop {
    background: var(--scrim);
  }
  .row {
    height: 48px;
    padding: 0 14px;
    border-bottom: var(--line);
    font-size: var(--text-lg);
  }
  p {
    padding: var(--s5);
    text-align: center;
  }
</style>
