<!-- @component A list of commands, paths or patterns, each edited in place. -->
<script lang="ts">
  import { onKeys } from '../lib/keys'
  import Button from '../ui/Button.svelte'
  import TextArea from '../ui/TextArea.svelte'
  import Setting from './Setting.svelte'
  import { t } from './strings'

  interface Props {
    label: string
    hint?: string
    example: string
    entries?: string[]
    /** What the repository's own file says, which is shown but not edited here. */
    shared?: string[]
    /** Gets the edit to make to the list. */
    onsave: (edit: (now: string[]) => string[]) => Promise<unknown>
  }

  let { label, hint, example, entries = [], shared = [], onsave }: Props = $props()
  let added = $state('')

  /** Replaces an entry, wherever it is by then. With no such entry the text is added. */
  function replace(index: number, text: string) {
    const entry = entries[index] ?? ''
    return onsave((now) => {
      const at = now[index] === entry ? index : now.indexOf(entry)
      return now.toSpliced(at < 0 ? now.length : at, 1, text.trim()).filter(Boolean)
    })
  }

  const blur = () => document.activeElement instanceof HTMLElement && document.activeElement.blur()

  async function add(save: (saving: Promise<unknown>) => Promise<boolean>) {
    const text = added
    added = ''
    if (text.trim() && !(await save(replace(entries.length, text)))) added ||= text
  }
</script>

<Setting {label} {hint} tall>
  {#snippet children(save)}
    <div class="stack tight">
      {#each shared as entry, index (index)}
        <div class="entry row">
          <code class="grow prose">{entry}</code><span class="small muted shared">{t.fromShared}</span>
        </div>
      {/each}
      {#each entries as entry, index (`${index}:${entry}`)}
        <div class="entry row mono">
          <TextArea
            aria-label="{label} {index + 1}"
            spellcheck="false"
            value={entry}
            onkeydown={onKeys({ enter: blur })}
            onchange={({ currentTarget }) => save(replace(index, currentTarget.value))}
          />
          <Button kind="quiet" icon="close" label={t.removeEntry(entry)} onclick={() => save(replace(index, ''))} />
        </div>
      {/each}
      <input
        class="input mono"
        aria-label={t.addTo(label)}
        placeholder={t.addExample(example)}
        spellcheck="false"
        bind:value={added}
        onkeydown={onKeys({ enter: () => add(save) })}
        onblur={() => add(save)}
      />
    </div>
  {/snippet}
</Setting>

<style>
  .entry {
    min-height: var(--control);
    padding-left: 9px;
    border-radius: var(--radius);
    background: var(--hover);
  }
  .entry:has(:global(textarea:focus)) {
    outline: 1px solid var(--accent-text);
  }
  .shared {
    padding-right: var(--s2);
  }
  input::placeholder {
    font-family: var(--sans);
  }
  input:placeholder-shown:not(:focus) {
    border-style: dashed;
  }
</style>
