<!-- @component The timeline of a leaf's own task. Key it by that task's id. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { LiveTask } from '../task/live.svelte'
  import Timeline from '../task/Timeline.svelte'
  import Pending from '../ui/Pending.svelte'

  let { id }: { id: string } = $props()
  const live = new LiveTask(untrack(() => id))
</script>

{#if live.task}<Timeline task={live.task} />{:else}<Pending error={live.error} retry={live.refresh} />{/if}
