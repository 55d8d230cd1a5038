import './styles/tokens.css'
import './styles/base.css'
import './styles/layout.css'
import './styles/controls.css'
import { mount } from 'svelte'
import { feed } from './api/feed.svelte'
import { host } from './lib/host'
import { go } from './lib/place.svelte'
import App from './shell/App.svelte'

void feed.run()
host.onOpenTask((id) => go('task', id))
mount(App, { target: document.body })
