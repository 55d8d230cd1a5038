<script lang="ts">
  import { forReader } from '../api/sentences.svelte'
  import type { Task } from '../api/types'
  import { pairName, when } from '../lib/format'
  import { translate } from '../lib/i18n'
  import { href } from '../lib/place.svelte'
  import { stateNames } from '../lib/strings'
  import Markdown from '../markdown/Markdown.svelte'
  import Icon from '../ui/Icon.svelte'
  import type { IconName } from '../ui/icons'
  import Sentence from '../ui/Sentence.svelte'
  import type { Entry } from './entries'
  import Step from './Step.svelte'
  import { t } from './strings'

  let { entry, task, ...fold }: { entry: Entry; task: Task; open: boolean; ontoggle: () => void } = $props()

  const longestPrompt = 1500
  const { event, result, approval } = $derived(entry)
  const text = $derived(event.text)
  const attempt = $derived(task.attempts?.[(event.attempt ?? 0) - 1])
  // Troika's own questions are sentences to translate. What a harness asks stays exact.
  const ownQuestion = $derived(
    event.kind === 'asked' && (attempt ? event.tool === attempt.adapter : event.tool !== 'plan'),
  )

  function toolIcon(tool = ''): IconName {
    if (/edit|write|patch|change/i.test(tool)) return 'diff'
    if (/grep|glob|search|find/i.test(tool)) return 'search'
    if (/web|fetch/i.test(tool)) return 'globe'
    return /read|view/i.test(tool) ? 'file' : 'terminal'
  }
</script>

{#snippet decision()}
  {#if approval?.kind === 'asked'}
    <span class="badge warn">{t.asked}</span>
  {:else if approval}
    {const routine = $derived(!approval.call && !approval.failed)}
    {#if !routine || fold.open}<span class="by small muted clip"><Sentence text={approval.by ?? ''} /></span>{/if}
    {#if !routine}<span class={['badge', approval.failed ? 'bad' : 'good']}>
        {approval.failed ? t.denied : t.allowed}
      </span>{/if}
  {/if}
{/snippet}

{#if entry.switched && attempt}
  <p class="whose small accent clip">{t.attempt(attempt.number)} · {pairName(attempt) || t.mergedLeaves}</p>
{/if}
{#if event.kind === 'prompt'}
  {const cut = $derived(!fold.open && text.length > longestPrompt)}
  <div class="prompt">
    <p class="prose">{cut ? `${text.slice(0, longestPrompt)}…` : text}</p>
    {#if cut}<button class="link small" onclick={fold.ontoggle}>{t.wholeText}</button>{/if}
  </div>
{:else if event.kind === 'said'}
  <div class={['said', { continued: entry.continued }]}><Markdown {text} /></div>
{:else if event.kind === 'routed'}
  <div class="note">
    <Icon name="route" size={14} tone="accent" />
    <p>
      {#if attempt}<strong>
          {attempt.number > 1 ? `${t.attempt(attempt.number)} · ` : ''}{pairName(attempt)}
        </strong>{/if}
      <span class="muted"><Sentence {text} /></span>
    </p>
  </div>
{:else if event.kind === 'thought'}
  <Step icon="thought" label={t.thought} output={text} {...fold} />
{:else if event.kind === 'called'}
  <Step
    icon={result?.failed ? 'failed' : toolIcon(event.tool)}
    tone={result?.failed ? 'bad' : 'muted'}
    label={event.tool}
    subject={text}
    output={result?.text}
    {...fold}
  >
    {@render decision()}
  </Step>
{:else if event.kind === 'tool_result'}
  <Step icon="terminal" tone={event.failed ? 'bad' : 'muted'} label={event.tool || t.output} output={text} {...fold} />
{:else if event.kind === 'checked'}
  <Step
    icon={event.failed ? 'failed' : 'passed'}
    tone={event.failed ? 'bad' : 'good'}
    label={t.check}
    subject={event.tool}
    output={text}
    {...fold}
  />
{:else if approval}
  <Step icon="shield" label={event.tool} subject={ownQuestion ? forReader(approval.text) : approval.text} {...fold}>
    {@render decision()}
  </Step>
{:else if event.kind === 'state'}
  <p class="state row small muted">{translate(stateNames, text)} · {when(event.time)}</p>
{:else}
  <div class="note">
    <Icon name={event.failed ? 'warning' : 'info'} size={14} tone={event.failed ? 'warn' : 'muted'} />
    <p class="muted prose">
      {#if event.call}<a class="link" href={href('task', event.call)}><Sentence {text} /></a>{:else}<Sentence
          {text}
        />{/if}
    </p>
  </div>
{/if}

<style>
  .prompt {
    margin-block: var(--s3);
    padding: 10px 14px;
    border: var(--line);
    border-radius: var(--radius-lg);
    background: var(--sunken);
    font-size: var(--text-lg);
  }
  .whose {
    padding: var(--s3) var(--s2) 0;
    font-weight: 500;
  }
  .said {
    padding: 10px var(--s2);
  }
  .continued {
    margin-top: -10px;
    padding-top: 2px;
  }
  .note {
    display: grid;
    grid-template-columns: 14px minmax(0, 1fr);
    gap: var(--s2);
    padding: var(--s1) var(--s2);
  }
  .note :global(svg) {
    margin-top: 3px;
  }
  strong {
    margin-right: var(--s1);
    font-weight: 500;
  }
  .by {
    max-width: 35%;
  }
  .state {
    gap: var(--s3);
    padding: 10px var(--s2);
  }
  .state::before,
  .state::after {
    content: '';
    flex: 1;
    border-top: var(--line);
  }
</style>
