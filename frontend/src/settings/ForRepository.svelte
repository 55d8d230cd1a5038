<!-- @component A pane about one repository: the picker, then what `children` makes of the choice. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import { call } from '../api/call'
  import { draft } from '../compose/draft.svelte'
  import RepoPicker from '../compose/RepoPicker.svelte'
  import { go, place } from '../lib/place.svelte'
  import { Resource } from '../lib/resource.svelte'
  import Empty from '../ui/Empty.svelte'
  import { t } from './strings'

  let { hint, children }: { hint: string; children: Snippet<[repo: string]> } = $props()

  const known = new Resource(() => call('repositories', {}))
  const repo = $derived(place.tab || draft.repo.value || known.value?.[0] || '')
</script>

<div class="row">
  <RepoPicker
    kind="plain"
    value={repo}
    known={known.value ?? []}
    onpick={(root) => go('settings', place.subject, root)}
  />
  <p class="small muted">{hint}</p>
</div>
{#if repo}
  {#key repo}{@render children(repo)}{/key}
{:else if !known.loading}
  <Empty icon="folder" title={t.noRepository} />
{/if}
