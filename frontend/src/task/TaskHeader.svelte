<script lang="ts">
  import { forReader } from '../api/sentences.svelte'
  import type { Task } from '../api/types'
  import { offer, type Command } from '../lib/commands.svelte'
  import { baseName, pairName } from '../lib/format'
  import { href } from '../lib/place.svelte'
  import { stateNames } from '../lib/strings'
  import { attempt } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import CommandLabel from '../ui/CommandLabel.svelte'
  import Icon from '../ui/Icon.svelte'
  import type { IconName } from '../ui/icons'
  import Popover from '../ui/Popover.svelte'
  import StateIcon from '../ui/StateIcon.svelte'
  import Gauges from './Gauges.svelte'
  import type { LiveTask } from './live.svelte'
  import { chosenAttempt, isFinished, isLive, isOpen, isStopped } from './states'
  import { t } from './strings'

  let { task, live }: { task: Task; live: LiveTask } = $props()

  const sandbox = $derived(forReader(chosenAttempt(task)?.sandbox ?? ''))
  const menu = $derived.by(() => {
    const open = isOpen(task)
    const rewindable = open && (chosenAttempt(task)?.checkpoints?.length ?? 0) > 1
    const all: (Command | false)[] = [
      isLive(task) && { title: t.stop, icon: 'stop', shortcut: 'mod+.', run: () => live.act('cancel') },
      open && isStopped(task) && { title: t.resumeWith, icon: 'play', run: () => (live.dialog = 'resume') },
      open && task.state === 'conflict' && { title: t.resolve, icon: 'land', run: () => live.act('resolve') },
      open && { title: t.retry, icon: 'route', run: () => (live.dialog = 'retry') },
      rewindable && { title: t.rewind, icon: 'undo', run: () => (live.dialog = 'rewind') },
      !isFinished(task) &&
        task.chosen > 0 && { title: t.takeOver, icon: 'terminal', run: () => (live.dialog = 'open') },
      open && { title: t.discard, icon: 'trash', run: () => live.act('discard') },
      isFinished(task) && { title: t.undo, icon: 'undo', run: () => live.act('undo') },
    ]
    return all.filter((command) => command !== false)
  })
  offer(() => menu)
</script>

{#snippet fact(icon: IconName, text: string, title: string)}
  <span class="fact row" {title}><Icon name={icon} size={14} /><bdi class="clip">{text}</bdi></span>
{/snippet}

<div class="row">
  <h1 class="clip" title={task.title}><bdi>{task.title}</bdi></h1>
  <span class="state row small"><StateIcon state={task.state} />{stateNames[task.state]}</span>
  <span class="grow"></span>
  {#if isLive(task)}<Button icon="stop" onclick={() => live.act('cancel')}>{t.stop}</Button>{/if}
  <Popover icon="more" label={t.more} align="right">
    {#snippet children(close)}
      {#each menu as command (command.title)}
        <button
          class="item"
          onclick={() => {
            close()
            void attempt(command.run)
          }}
        >
          <CommandLabel {command} />
        </button>
      {/each}
    {/snippet}
  </Popover>
</div>
<div class="facts row small muted">
  {#if task.parent}<a class="link" href={href('task', task.parent)}>{t.partOf}</a>{/if}
  {@render fact('folder', baseName(task.repo), task.repo)}
  {@render fact('branch', task.base.branch || task.base.head.slice(0, 7), task.base.head)}
  {#if task.adapter}{@render fact('route', pairName(task), forReader(task.reason))}{/if}
  {#if sandbox}{@render fact('shield', sandbox, `${t.sandbox}: ${sandbox}`)}{/if}
  <Gauges {task} />
</div>

<style>
  h1 {
    font-size: var(--text-xl);
    letter-spacing: -0.005em;
    line-height: var(--control);
  }
  .state {
    flex: none;
    gap: 5px;
    margin-left: var(--s1);
    padding: 2px 10px 2px 5px;
    border: var(--line);
    border-radius: 12px;
  }
  .fact bdi {
    max-width: 220px;
  }
  .facts {
    gap: var(--s4);
  }
  .fact {
    /* Equal shares, so that a long name gives way before a short one. */
    flex: 1 1 0;
    gap: 5px;
    max-width: max-content;
  }
</style>
