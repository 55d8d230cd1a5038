import { strings } from '../lib/i18n'

export const t = strings({
  graph: ['Leaves of the plan', '计划的子任务'],
  progress: [(done: number, all: number) => `${done} of ${all} done`, (done, all) => `已完成 ${done} / ${all}`],
  cache: [(rate: string) => `Cache hit rate: ${rate}`, (rate) => `缓存命中率：${rate}`],
  needs: [(ids: string) => `Needs ${ids}`, (ids) => `依赖 ${ids}`],
  notStarted: ['This leaf has not started', '这个子任务还没有开始'],
  open: ['Open', '打开'],
  next: ['Next leaf', '下一个子任务'],
  previous: ['Previous leaf', '上一个子任务'],
  pause: ['Pause', '暂停'],
  skip: ['Skip', '跳过'],
  retry: ['Run again', '重新运行'],
  unpause: ['Go on', '继续'],
})

export const leafStates = strings({
  pending: ['Pending', '等待中'],
  ready: ['Ready', '就绪'],
  running: ['Running', '运行中'],
  done: ['Done', '已完成'],
  failed: ['Failed', '失败'],
  paused: ['Paused', '已暂停'],
  skipped: ['Skipped', '已跳过'],
})
