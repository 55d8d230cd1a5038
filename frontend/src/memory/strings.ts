import { strings } from '../lib/i18n'

export const t = strings({
  memory: ['Memory', '记忆'],
  keptOutside: ['Kept in your own data, not in the repository.', '保存在你自己的数据中，不写入仓库。'],
  notes: ['Notes', '笔记'],
  notesHint: [
    'Every harness is told of these when it starts a task here.',
    '每个执行器在此开始任务时都会读到这些笔记。',
  ],
  noNotes: [
    'No notes yet. Write down what the code does not show, such as a convention or a trap.',
    '还没有笔记。可以记下代码里看不出来的东西，比如约定或容易踩的坑。',
  ],
  proposals: ['Proposed', '待确认'],
  proposalsHint: ['No harness sees one of these until you accept it.', '在你接受之前，任何执行器都不会读到这些内容。'],
  replaces: ['It would replace', '将替换'],
  accept: ['Accept', '接受'],
  reject: ['Reject', '拒绝'],
  newNote: ['New note', '新笔记'],
  editNote: [(name: string) => `Edit ${name}`, (name) => `编辑 ${name}`],
  removeNote: [(name: string) => `Remove ${name}`, (name) => `移除 ${name}`],
  removeHint: ['This cannot be undone.', '此操作无法撤销。'],
  name: ['Name', '名称'],
  nameTaken: ['A note has this name already.', '已有同名笔记。'],
  text: ['Note', '内容'],
  textHint: ['Markdown, up to 4 KB. The first line is its summary.', 'Markdown，最多 4 KB。第一行是摘要。'],
})
