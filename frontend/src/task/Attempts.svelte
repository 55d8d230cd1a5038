<!-- @component Every attempt, side by side. -->
<script lang="ts">
  import { call } from '../api/call'
  import { forReader } from '../api/sentences.svelte'
  import type { Attempt, Task } from '../api/types'
  import { bill, bytes, compact, duration, pairName, unknown } from '../lib/format'
  import { translate } from '../lib/i18n'
  import { go } from '../lib/place.svelte'
  import { common, stateNames } from '../lib/strings'
  import Markdown from '../markdown/Markdown.svelte'
  import Button from '../ui/Button.svelte'
  import ChangeSize from '../ui/ChangeSize.svelte'
  import Empty from '../ui/Empty.svelte'
  import Notice from '../ui/Notice.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import type { LiveTask } from './live.svelte'
  import { isOpen } from './states'
  import { outcomeNames, t } from './strings'
  import Verdict from './Verdict.svelte'

  let { task, live }: { task: Task; live: LiveTask } = $props()

  async function review({ number }: Attempt) {
    if (number !== task.chosen) await live.after(call('choose', { id: task.id, number }))
    go('task', task.id, 'changes')
  }

  const figures = (attempt: Attempt) => [
    [common.cost, bill(attempt.cost)],
    [
      'Tokens',
      attempt.cost.tokens_in == null
        ? unknown
        : `↑ ${compact(attempt.cost.tokens_in)}  ↓ ${compact(attempt.cost.tokens_out)}`,
    ],
    [common.time, duration(attempt.worked_ms)],
    [t.turns, attempt.turns || unknown],
    [t.approvals, attempt.approvals],
    [t.repairs, attempt.repairs],
    ...(attempt.score == null ? [] : [[t.score, attempt.score]]),
    [t.sandbox, forReader(attempt.sandbox) || unknown],
    ...(attempt.hosts ?? []).map(({ host, sent, blocked }) => [host, blocked ? t.blocked : bytes(sent)]),
  ]
</script>

{#if task.attempts?.length}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
  <div class="attempts" tabindex="0">
    {#each task.attempts as attempt (attempt.number)}
      {const { outcome, change } = $derived(attempt)}
      {const chosen = $derived(attempt.number === task.chosen)}
      <section class={['card rows', { chosen }]} aria-label={t.attempt(attempt.number)}>
        <div class="stack tight">
          <div class="row small muted">
            <span class="grow">{t.attempt(attempt.number)}{chosen ? ` · ${t.chosen}` : ''}</span>
            <span class={['badge', !outcome ? 'accent' : outcome === 'success' ? 'good' : 'bad']}>
              {outcome ? translate(outcomeNames, outcome) : stateNames.running}
            </span>
          </div>
          <h2 class="clip">{pairName(attempt) || t.mergedLeaves}</h2>
          <p class="small muted"><Sentence text={attempt.reason} /></p>
        </div>
        <dl>
          <dt>{t.checks}</dt>
          <dd><Verdict of={attempt} /></dd>
          <dt>{t.changes}</dt>
          <dd class="row">{common.files(change.files)}<ChangeSize added={change.added} removed={change.removed} /></dd>
          {#each figures(attempt) as [name, value], index (index)}
            <dt>{name}</dt>
            <dd class="prose">{value}</dd>
          {/each}
        </dl>
        <div class="stack">
          {#if attempt.error}<Notice tone="warn"><Sentence text={attempt.error} /></Notice>{/if}
          {#if attempt.summary}<Markdown text={attempt.summary} />{/if}
          <span class="grow"></span>
          <Button disabled={!change.files || !(chosen || isOpen(task))} onclick={() => review(attempt)}>
            {t.choose}
          </Button>
        </div>
      </section>
    {/each}
  </div>
{:else}
  <Empty icon="route" title={t.noAttempts} />
{/if}

<style>
  .attempts {
    display: grid;
    flex: 1;
    grid: max-content max-content max-content / auto-flow minmax(300px, 440px);
    column-gap: var(--s4);
    padding: var(--s5);
    overflow: auto;
  }
  section {
    display: grid;
    grid-row: span 3;
    grid-template: subgrid / minmax(0, 1fr);
  }
  .chosen {
    border-color: var(--accent-text);
  }
  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    align-content: start;
    gap: 6px var(--s5);
    font-variant-numeric: tabular-nums;
  }
  dt {
    color: var(--muted);
  }
  section :global(.markdown) {
    font-size: var(--text-md);
  }
</style>
