<!-- @component Under the timeline: whatever the task wants of a person now. -->
<script lang="ts">
  import type { Task } from '../api/types'
  import { go } from '../lib/place.svelte'
  import { common, stateNames } from '../lib/strings'
  import Button from '../ui/Button.svelte'
  import ChangeSize from '../ui/ChangeSize.svelte'
  import StateIcon from '../ui/StateIcon.svelte'
  import ApprovalCard from './ApprovalCard.svelte'
  import FollowUp from './FollowUp.svelte'
  import type { LiveTask } from './live.svelte'
  import Standing from './Standing.svelte'
  import { isFinished, isLandable, isLive } from './states'
  import { t } from './strings'
  import Verdict from './Verdict.svelte'

  /** `brief` leaves out the follow-up box and the progress line. */
  let { task, live, brief }: { task: Task; live: LiveTask; brief?: boolean } = $props()

  const attempts = $derived(task.attempts ?? [])
  const asker = $derived(task.approval?.task === task.id ? task.approval.attempt : undefined)
  const by = $derived(attempts.length > 1 ? attempts.find(({ number }) => number === asker) : undefined)
</script>

<div class="dock">
  <div class="column stack">
    <Standing {task} {live} />
    {#if task.approval}
      {#key task.approval.id}<ApprovalCard request={task.approval} {live} {by} tree={task.worktree} />{/key}
    {:else if isLandable(task)}
      <div class="card change row">
        <strong>{common.files(task.change.files)}</strong>
        <ChangeSize added={task.change.added} removed={task.change.removed} />
        <span class="grow muted"><Verdict of={task} /></span>
        <Button kind={task.state === 'review' ? 'primary' : 'plain'} onclick={() => go('task', task.id, 'changes')}>
          {t.review}
        </Button>
      </div>
    {:else if isLive(task) && !brief}
      <p class="progress row muted" role="status"><StateIcon state={task.state} />{stateNames[task.state]}</p>
    {/if}
    {#if !brief && !isFinished(task) && !task.parent}<FollowUp {task} {live} />{/if}
  </div>
</div>

<style>
  .dock {
    /* A long request scrolls inside its card, and pushes nothing off the screen. */
    display: flex;
    flex: 0 1 auto;
    min-height: 0;
    padding: var(--s1) var(--s5) var(--s4);
  }
  .dock:not(:has(.column > :global(*))) {
    display: none;
  }
  .column {
    gap: var(--s2);
  }
  .change {
    padding: var(--s2) var(--s2) var(--s2) 14px;
  }
  .change .grow {
    margin-left: var(--s2);
  }
  .progress {
    padding-left: 7px;
  }
</style>
