import { strings } from '../lib/i18n'

export const t = strings({
  heading: ['What should be done?', '想做点什么？'],
  task: ['Task', '任务'],
  placeholder: [
    'Describe a change or ask a question. @ names a file.',
    '描述要做的改动，或者提个问题。输入 @ 可引用文件。',
  ],
  send: ['Start', '开始'],
  files: ['Files', '文件'],
  attach: ['Attach an image', '添加图片'],
  image: [(n: number) => `Image ${n}`, (n) => `图片 ${n}`],
  removeImage: [(n: number) => `Remove image ${n}`, (n) => `移除图片 ${n}`],
  badImage: [
    (name: string) => `${name} is not a PNG, JPEG, GIF or WebP image of at most 10 MiB.`,
    (name) => `${name} 不是 10 MiB 以内的 PNG、JPEG、GIF 或 WebP 图片。`,
  ],

  options: ['Options', '选项'],
  budget: ['Budget', '预算'],
  budgetExample: ['2usd or 5cny', '5cny 或 2usd'],
  deadline: ['Deadline', '时限'],
  deadlineExample: ['30m or 2h', '30m 或 2h'],
  from: ['Start from', '起点'],
  fromExample: ['Your files as they are', '当前的工作区文件'],
  tags: ['Tags', '标签'],
  tagsExample: ['urgent, sensitive', 'urgent, sensitive'],
  bestOf: ['Attempts at once', '同时尝试的数量'],
  bestOfCount: [(n: number) => `Best of ${n}`, (n) => `${n} 选 1`],

  chooseRepo: ['Choose a repository', '选择仓库'],
  needRepo: ['Choose a repository first.', '请先选择一个仓库。'],
  folder: ['Folder of a git repository', 'Git 仓库的文件夹路径'],
  open: ['Open', '打开'],
  browse: ['Browse…', '浏览…'],

  idle: [
    'As you type, Troika says who would get the task, and why.',
    '输入时，Troika 会告诉你任务将交给谁，以及原因。',
  ],
  change: ['Change', '更改'],
  candidates: ['Candidates', '候选'],
  automatic: ['Let Troika choose', '由 Troika 选择'],
  success: ['Expected success', '预计成功率'],
  expectedCost: ['Expected cost', '预计费用'],
  evidence: ['Evidence', '依据'],
  noEvidence: ['Prior only', '仅先验'],
  decidedBy: [(layer: string) => `Decided by ${layer}`, (layer) => `决定依据：${layer}`],
  complexity: [(level: string) => `${level} complexity`, (level) => `复杂度${level}`],
  repair: ['May repair once', '可自行修复一次'],

  trustTitle: ['This repository’s files can run commands', '这个仓库的文件可以运行命令'],
  trustBlocks: [
    'No task starts here until you have read and accepted them.',
    '在你阅读并接受之前，不会在这里运行任何任务。',
  ],
  trustOptional: [
    'Until you accept them, tasks run without these hooks and servers.',
    '在你接受之前，任务不会启用这些钩子和服务。',
  ],
  trust: ['Trust these files', '信任这些文件'],
  trustedBefore: ['What you trusted before', '之前信任的内容'],
  proposalTitle: ['Check each result before you see it?', '在你审阅之前先检查结果？'],
  proposalHint: [
    'With checks, Troika can start with a cheaper model and move up only when they fail.',
    '有了检查，Troika 可以先用便宜的模型，只在检查失败时才升级。',
  ],
  setup: ['Setup', '准备'],
  copy: ['Copy in', '复制文件'],
  checks: ['Checks', '检查'],
  accept: ['Use these', '使用这些命令'],
  decline: ['No, thanks', '不用了'],
  accepted: ['Saved. You can change them in Settings.', '已保存，可以在设置中修改。'],
  redAlready: [
    (command: string) => `Saved, but “${command}” already fails on your files.`,
    (command) => `已保存，但 “${command}” 在你当前的文件上就会失败。`,
  ],
})

export const switchNames = strings({
  plan: ['Plan first', '先做计划'],
  goal: ['Go on until the checks pass', '持续到检查通过'],
  verify: ['Second opinion', '交叉审查'],
  land: ['Land without review', '免审阅直接合入'],
})

export const layerNames = strings({
  user: ['your choice', '你的选择'],
  rule: ['a rule', '规则'],
  history: ['past results', '历史结果'],
  classifier: ['the classifier', '分类模型'],
  fingerprint: ['the task’s traits', '任务特征'],
})

export const levelNames = strings({ low: ['Low', '低'], medium: ['Medium', '中'], high: ['High', '高'] })
