<script lang="ts">
  import Field from '../ui/Field.svelte'
  import { t } from './strings'

  type Limits = { budget: string; deadline: string }

  let { limits, onchange }: { limits: Partial<Limits>; onchange: (limits: Limits) => void } = $props()
  const { budget = '', deadline = '' } = $derived(limits)
</script>

<div class="row">
  <Field label={t.budget}>
    <input
      class="input"
      placeholder={t.budgetExample}
      bind:value={() => budget, (budget) => onchange({ budget, deadline })}
    />
  </Field>
  <Field label={t.deadline}>
    <input
      class="input"
      placeholder={t.deadlineExample}
      bind:value={() => deadline, (deadline) => onchange({ budget, deadline })}
    />
  </Field>
</div>
