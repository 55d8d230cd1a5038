<script lang="ts">
  import { baseName } from '../lib/format'
  import Icon from '../ui/Icon.svelte'
  import Popover from '../ui/Popover.svelte'
  import FolderForm from './FolderForm.svelte'
  import { t } from './strings'

  interface Props {
    value: string
    known: string[]
    branch?: string
    kind?: 'plain' | 'quiet'
    onpick: (root: string) => void
  }

  let { value, known, branch, kind, onpick }: Props = $props()
  const roots = $derived(!value || known.includes(value) ? known : [value, ...known])
</script>

<Popover icon="folder" {kind} title={value || undefined}>
  {#snippet trigger()}
    <bdi class="name clip">{value ? baseName(value) : t.chooseRepo}</bdi>
    {#if branch}<bdi class="branch clip">{branch}</bdi>{/if}
    <Icon name="down" size={12} />
  {/snippet}
  {#snippet children(close)}
    {const pick = $derived((root: string) => (close(), onpick(root)))}
    {#each roots as root (root)}
      <button class="item" title={root} aria-current={root === value} onclick={() => pick(root)}>
        <bdi class="name clip">{baseName(root)}</bdi>
        <bdi class="small muted clip">{root}</bdi>
      </button>
    {/each}
    <div class="other stack tight"><FolderForm onpick={pick} /></div>
  {/snippet}
</Popover>

<style>
  .name {
    flex: none;
    max-width: min(180px, 16vw);
    color: var(--text);
    font-weight: 500;
  }
  .branch {
    max-width: min(140px, 11vw);
  }
  .other {
    min-width: 380px;
    padding: var(--s2) var(--s1) var(--s1);
  }
</style>
