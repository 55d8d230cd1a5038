<!-- @component The Plan tab of a task that has leaves. -->
<script lang="ts">
  import type { Task } from '../api/types'
  import { href } from '../lib/place.svelte'
  import { leafStates } from './strings'

  let { task }: { task: Task } = $props()
  const tones: Record<string, string> = { done: 'good', failed: 'bad', paused: 'warn', running: 'accent' }
</script>

<div class="page">
  <ol class="column card rows">
    {#each task.leaves ?? [] as leaf (leaf.id)}
      <li class="stack tight">
        <div class="row">
          <code class="muted">{leaf.id}</code>
          {#if leaf.task}<a class="link clip" href={href('task', leaf.task)}>{leaf.title}</a>{:else}<span class="clip">
              {leaf.title}
            </span>{/if}
          <span class="grow small muted">{leaf.needs?.length ? `← ${leaf.needs.join(', ')}` : ''}</span>
          <span class={['badge', tones[leaf.state]]}>{leafStates[leaf.state]}</span>
        </div>
        {#if leaf.error || leaf.summary}<p class="small muted prose">{leaf.error || leaf.summary}</p>{/if}
      </li>
    {/each}
  </ol>
</div>
