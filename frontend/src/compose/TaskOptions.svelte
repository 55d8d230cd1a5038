<!-- @component The draft's options: a popover to set them, and a badge for each that is set. -->
<script lang="ts">
  import Field from '../ui/Field.svelte'
  import Popover from '../ui/Popover.svelte'
  import Segmented from '../ui/Segmented.svelte'
  import { draft, setOptions } from './draft.svelte'
  import Limits from './Limits.svelte'
  import { switchNames, t } from './strings'

  const switches = Object.keys(switchNames) as (keyof typeof switchNames)[]
  const options = $derived(draft.options.value)
  const badges = $derived(
    [
      options.budget,
      options.deadline,
      options.from,
      options.best_of && t.bestOfCount(options.best_of),
      ...switches.map((name) => options[name] && switchNames[name]),
      ...(options.tags ?? []),
    ].filter(Boolean),
  )
</script>

<Popover icon="settings">
  {#snippet trigger()}{t.options}{/snippet}
  <div class="options stack">
    <Limits limits={options} onchange={setOptions} />
    <div class="row">
      <Field label={t.from}>
        <input
          class="input"
          placeholder={t.fromExample}
          bind:value={() => options.from ?? '', (from) => setOptions({ from })}
        />
      </Field>
      <Field label={t.tags}>
        <input
          class="input"
          placeholder={t.tagsExample}
          value={options.tags?.join(', ') ?? ''}
          onchange={({ currentTarget }) => setOptions({ tags: currentTarget.value.split(/[\s,，]+/).filter(Boolean) })}
        />
      </Field>
    </div>
    <div class="row">
      <span class="grow">{t.bestOf}</span>
      <Segmented
        label={t.bestOf}
        options={{ 1: '1', 2: '2', 3: '3', 4: '4' }}
        value={String(options.best_of ?? 1)}
        onchange={(count) => setOptions({ best_of: count === '1' ? undefined : Number(count) })}
      />
    </div>
    <div class="switches">
      {#each switches as name (name)}
        <label class="row">
          <input type="checkbox" bind:checked={() => options[name] ?? false, (on) => setOptions({ [name]: on })} />
          {switchNames[name]}
        </label>
      {/each}
    </div>
  </div>
</Popover>
<div class="badges row wrap grow">
  {#each badges as badge, index (index)}<span class="badge accent clip">{badge}</span>{/each}
</div>

<style>
  .options {
    width: 400px;
    padding: var(--s3);
  }
  .switches {
    display: grid;
    grid-template-columns: auto auto;
    gap: var(--s2);
  }
  .badges {
    gap: var(--s1);
  }
  .badge {
    max-width: 100%;
  }
</style>
