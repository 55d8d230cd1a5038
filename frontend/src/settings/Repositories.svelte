<script lang="ts">
  import { call } from '../api/call'
  import { draft } from '../compose/draft.svelte'
  import RepoPicker from '../compose/RepoPicker.svelte'
  import { go, place } from '../lib/place.svelte'
  import { Resource } from '../lib/resource.svelte'
  import Empty from '../ui/Empty.svelte'
  import RepositorySettings from './RepositorySettings.svelte'
  import { t } from './strings'

  const known = new Resource(() => call('repositories', {}))
  const repo = $derived(place.tab || draft.repo.value || known.value?.[0] || '')
</script>

<div class="row">
  <RepoPicker
    kind="plain"
    value={repo}
    known={known.value ?? []}
    onpick={(root) => go('settings', 'repositories', root)}
  />
  <p class="small muted">{t.localHint}</p>
</div>
{#if repo}
  {#key repo}<RepositorySettings {repo} />{/key}
{:else if !known.loading}
  <Empty icon="folder" title={t.noRepository} />
{/if}
