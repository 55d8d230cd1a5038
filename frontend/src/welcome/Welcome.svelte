<!-- @component The first run: a repository to work on, and the harnesses that were found. -->
<script lang="ts">
  import { call } from '../api/call'
  import FolderForm from '../compose/FolderForm.svelte'
  import { Resource } from '../lib/resource.svelte'
  import Harnesses from './Harnesses.svelte'
  import { t } from './strings'

  let { repo, onpick }: { repo: string; onpick: (root: string) => void } = $props()
  const diagnosis = new Resource(() => call('doctor', {}))
</script>

<div class="stack loose">
  {#if !repo}
    <section class="stack">
      <div>
        <h2>{t.repoTitle}</h2>
        <p class="muted">{t.repoHint}</p>
      </div>
      <FolderForm {onpick} />
    </section>
  {/if}
  <Harnesses {diagnosis} />
</div>

<style>
  .loose {
    padding-top: var(--s5);
    border-top: var(--line);
  }
</style>
