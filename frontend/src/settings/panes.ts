import type { Component } from 'svelte'
import { t as phone } from '../phone/strings'
import { t as notes } from '../memory/strings'
import type { IconName } from '../ui/icons'
import { t } from './strings'

export interface Pane {
  /** The pane is at #/settings/NAME. */
  name: string
  icon: IconName
  title: () => string
  load: () => Promise<{ default: Component }>
}

/** The panes of Settings, in order. A feature adds its own with one line. */
export const panes: [Pane, ...Pane[]] = [
  { name: 'general', icon: 'settings', title: () => t.general, load: () => import('./General.svelte') },
  { name: 'harnesses', icon: 'terminal', title: () => t.harnesses, load: () => import('./HarnessPane.svelte') },
  { name: 'phone', icon: 'phone', title: () => phone.phone, load: () => import('../phone/PhonePane.svelte') },
  { name: 'secrets', icon: 'key', title: () => t.secrets, load: () => import('./Secrets.svelte') },
  { name: 'repositories', icon: 'folder', title: () => t.repositories, load: () => import('./Repositories.svelte') },
  { name: 'memory', icon: 'thought', title: () => notes.memory, load: () => import('../memory/MemoryPane.svelte') },
]
