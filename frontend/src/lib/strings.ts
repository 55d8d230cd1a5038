import { plural, strings } from './i18n'

/** Words that several features share. */
export const common = strings({
  cancel: ['Cancel', '取消'],
  close: ['Close', '关闭'],
  save: ['Save', '保存'],
  add: ['Add', '添加'],
  remove: ['Remove', '移除'],
  edit: ['Edit', '编辑'],
  copy: ['Copy', '复制'],
  copied: ['Copied', '已复制'],
  fieldGone: [
    'The box that you were typing in has closed. Press Esc to use shortcuts.',
    '你正在输入的输入框已关闭。按 Esc 后可继续使用快捷键。',
  ],
  retry: ['Try again', '重试'],
  loading: ['Loading…', '加载中…'],
  loadFailed: ['This could not be loaded', '加载失败'],
  unknown: ['Unknown', '未知'],
  newTask: ['New task', '新任务'],
  settings: ['Settings', '设置'],
  insights: ['Insights', '洞察'],
  harness: ['Harness', '执行器'],
  repository: ['Repository', '仓库'],
  cost: ['Cost', '费用'],
  time: ['Time', '用时'],
  hiddenCharacter: ['A character that is normally invisible', '通常不可见的字符'],
  files: [(n: number) => plural(n, 'file'), (n) => `${n} 个文件`],
  tasks: [(n: number) => plural(n, 'task'), (n) => `${n} 个任务`],
})

export const stateNames = strings({
  queued: ['Queued', '排队中'],
  running: ['Running', '运行中'],
  checking: ['Checking', '检查中'],
  waiting: ['Waiting for you', '等你回应'],
  review: ['Ready to review', '待审阅'],
  answered: ['Answered', '已回答'],
  landed: ['Landed', '已合入'],
  conflict: ['Conflict', '有冲突'],
  failed: ['Failed', '失败'],
  cancelled: ['Stopped', '已停止'],
  interrupted: ['Interrupted', '已中断'],
  discarded: ['Discarded', '已丢弃'],
})

export const kindNames = strings({
  fix: ['Fix', '修复'],
  feature: ['Feature', '功能'],
  test: ['Tests', '测试'],
  refactor: ['Refactor', '重构'],
  docs: ['Docs', '文档'],
  review: ['Review', '审阅'],
  question: ['Question', '提问'],
  chore: ['Chore', '杂务'],
  other: ['Other', '其他'],
})
