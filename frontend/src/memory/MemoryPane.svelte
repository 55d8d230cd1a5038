<script lang="ts">
  import ForRepository from '../settings/ForRepository.svelte'
  import Notes from './Notes.svelte'
  import { t } from './strings'
</script>

<ForRepository hint={t.keptOutside}>
  {#snippet children(repo)}<Notes {repo} />{/snippet}
</ForRepository>
