<script lang="ts">
  import ForRepository from './ForRepository.svelte'
  import RepositorySettings from './RepositorySettings.svelte'
  import { t } from './strings'
</script>

<ForRepository hint={t.localHint}>
  {#snippet children(repo)}<RepositorySettings {repo} />{/snippet}
</ForRepository>
