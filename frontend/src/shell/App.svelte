<script lang="ts">
  import { feed } from '../api/feed.svelte'
  import { preferences } from '../api/preferences'
  import { notePresence } from '../api/presence'
  import { loadChinese } from '../api/sentences.svelte'
  import Home from '../compose/Home.svelte'
  import { appearance } from '../lib/appearance.svelte'
  import { dispatch, offer } from '../lib/commands.svelte'
  import { go, place } from '../lib/place.svelte'
  import { common } from '../lib/strings'
  import { messageOf } from '../lib/toasts.svelte'
  import { endSentence, guardSentence } from '../lib/typing'
  import Rail from '../rail/Rail.svelte'
  import Button from '../ui/Button.svelte'
  import Empty from '../ui/Empty.svelte'
  import Lazy from '../ui/Lazy.svelte'
  import Palette from './Palette.svelte'
  import { t } from './strings'
  import Toasts from './Toasts.svelte'

  let palette = $state(false)
  let home = $state<ReturnType<typeof Home>>()

  $effect.pre(() => {
    document.documentElement.dataset.theme = appearance.theme
    document.documentElement.lang = appearance.locale
    if (appearance.chinese) void loadChinese()
  })

  $effect(() => {
    if (feed.connections) void preferences.refresh()
  })

  /** A file that is dropped beside the box would otherwise replace the page. */
  const keepPage = (event: DragEvent) => event.dataTransfer?.types.includes('Files') && event.preventDefault()

  offer(() => {
    const theme = appearance.theme === 'dark' ? 'light' : 'dark'
    const language = appearance.chinese ? 'en' : 'zh'
    return [
      { title: common.newTask, icon: 'plus', shortcut: 'mod+i', run: () => (go(), home?.focus()) },
      { title: common.insights, icon: 'chart', run: () => go('insights') },
      { title: common.settings, icon: 'settings', shortcut: 'mod+,', run: () => go('settings') },
      { title: t[theme], icon: 'theme', run: () => preferences.set({ theme }) },
      { title: t.otherLanguage, icon: 'globe', run: () => preferences.set({ language }) },
      { title: t.palette, icon: 'terminal', shortcut: 'mod+k', run: () => (palette = true) },
    ]
  })
</script>

<svelte:window
  onkeydowncapture={guardSentence}
  onpointerdowncapture={endSentence}
  onblur={endSentence}
  onkeydown={dispatch}
  onkeyup={notePresence}
  onpointermove={notePresence}
  ondragover={keepPage}
  ondrop={keepPage}
/>

<div class="app">
  {#if feed.status === 'unauthorized'}
    <main class="fill"><Empty icon="key" title={t.locked} text={t.lockedHint} /></main>
  {:else}
    <Rail onpalette={() => (palette = true)} />
    <main class="fill">
      {#key `${place.screen}/${place.screen === 'task' && `${place.subject}/${feed.epoch}`}`}
        <svelte:boundary>
          {#if place.screen === 'task'}
            <Lazy load={() => import('../task/TaskView.svelte')} props={{ id: place.subject }} />
          {:else if place.screen === 'settings'}
            <Lazy load={() => import('../settings/Settings.svelte')} props={{}} />
          {:else if place.screen === 'insights'}
            <Lazy load={() => import('../insights/Insights.svelte')} props={{}} />
          {:else}
            <Home bind:this={home} />
          {/if}
          {#snippet failed(error, reset)}
            <Empty icon="warning" title={t.crashed} text={messageOf(error)}>
              <Button onclick={reset}>{common.retry}</Button>
            </Empty>
          {/snippet}
        </svelte:boundary>
      {/key}
    </main>
  {/if}
</div>

{#if palette}<Palette onclose={() => (palette = false)} />{/if}
<Toasts />

<style>
  .app {
    display: flex;
    height: 100%;
  }
</style>
