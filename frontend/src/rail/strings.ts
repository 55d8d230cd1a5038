import { strings } from '../lib/i18n'

export const t = strings({
  tasks: ['Tasks', '任务'],
  search: ['Search tasks', '搜索任务'],
  needsYou: ['Needs you', '需要你'],
  running: ['Running', '进行中'],
  done: ['Done', '已完成'],
  none: ['Tasks from every repository gather here.', '各个仓库的任务都会汇集在这里。'],
  noMatch: ['No task matches.', '没有匹配的任务。'],
  next: ['Next task', '下一个任务'],
  previous: ['Previous task', '上一个任务'],
  nextNeeded: ['Open the next task that needs you', '打开下一个需要你的任务'],
  toggle: ['Show or hide the task list', '显示或隐藏任务列表'],
  palette: ['Commands', '命令面板'],
})
