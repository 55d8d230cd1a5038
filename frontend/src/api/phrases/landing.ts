/** Landing, undoing and pull requests. */
export const landing = {
  'It was not landed, since its checks could not vouch for it.': '检查无法给出结论，因此没有自动合入。',
  'the checks could not vouch for it once merged with the newer commits': '与较新的提交合并后，检查无法给出结论',
  'review it, then `troika land`': '请审阅后再合入',
  'the landing was stopped, and nothing was changed': '合入已停止，没有任何改动',
  'the work of task {} has changed since you saw it': '任务 {} 的改动在你查看之后又变了',
  'review it again': '请重新审阅',
  '{} takes the place of {}: land both, or neither': '{} 取代了 {}：请一起合入，或都不合入',
  'what you chose holds no change': '你选择的部分没有改动',
  'there are still conflict markers in {}': '{} 中仍有冲突标记',
  'have them resolved with `troika reply`, or `troika land --anyway`':
    '请通过`troika reply`让执行器解决，或点`troika land --anyway`',
  'an Edit rule of yours covers {}': '{} 受你的 Edit 规则限制',
  'the check {} is new and has not run': '检查 {} 是新加的，尚未运行',
  'it would drop your uncommitted work in {}': '这会丢掉你在 {} 中尚未提交的内容',
  'review the change before you land it': '请先审阅改动再合入',
  'the change holds one of your configured secrets': '改动中含有你配置的某个密钥',
  'have it taken out with `troika reply`, or `troika land --anyway`':
    '请通过`troika reply`让执行器删掉，或点`troika land --anyway`',
  'see `troika logs`, or `troika land --anyway`': '请查看时间线，或点`troika land --anyway`',
  '{} `troika land --now` skips them.': '{}点`troika land --now`可跳过检查。',
  'The branch has newer commits, so the checks run again on the merged result.':
    '分支有新的提交，将对合并后的结果重新检查。',
  'The checks have not passed on exactly these files, so they run first.': '这些文件还没有通过检查，因此先运行检查。',
  'the change conflicts with newer work in {}': '改动与 {} 中较新的内容冲突',
  'task {} no longer conflicts with the branch': '任务 {} 已不再与分支冲突',
  'land it': '可以合入了',
  'The change cannot be separated from your uncommitted work, so it was applied to your working files and nothing was committed.':
    '改动无法与你未提交的内容分开，因此已应用到工作区文件，没有创建提交。',
  'The rest of the change stays saved: `troika diff` shows it, and `troika undo` reopens it.':
    '其余改动仍有保存：可在“改动”中查看，点`troika undo`可重新审阅。',
  'Your files already hold this change, so nothing was committed.': '你的文件已包含这项改动，因此没有创建提交。',
  'Committed on {}, which is not checked out': '已提交到 {}，该分支未被检出',
  'your working files are unchanged.': '你的工作区文件没有变化。',
  '{} is checked out in {}, so it landed there.': '{} 检出在 {}，因此已合入那里。',
  'Removed commit {} from {}.': '已将提交 {} 从 {} 移除。',
  'Reverted commit {} with {}, since {}.': '已还原提交 {}，新提交为 {}，因为{}。',
  'it has been pushed': '它已被推送',
  'later commits follow it': '它之后还有其他提交',
  'Commit {} was already gone from {}.': '提交 {} 已不在 {} 上。',
  'Took the change out of your working files.': '已从你的工作区文件中撤出这项改动。',
  'later work in {} builds on this change, so it cannot be undone: take it back by hand':
    '{} 中后来的修改依赖这项改动，无法撤销：请手动还原',
  'the commit message is empty: say what the change does': '提交说明是空的：请写明这项改动做了什么',
  'git does not know who you are: set user.name and user.email with `git config`, then try again':
    'Git 不知道你是谁：请用 `git config` 设置 user.name 和 user.email 后重试',
  'git could not make the commit, so nothing was changed': 'Git 无法创建提交，没有任何改动',
  'your pre-commit hook rewrote {}, so nothing landed: review the new diff and land again':
    '你的 pre-commit 钩子改写了 {}，所以没有合入：请审阅新的改动后再合入',
  'the rewrite overlaps hunks that you left out, so it was dropped: land whole files':
    '钩子的改写与你未选的改动块重叠，已被舍弃：请按整个文件合入',
  'Your post-commit hook was not run, since the change edits your hooks.':
    '这项改动修改了你的钩子，所以没有运行 post-commit 钩子。',
  'your {} hook rejected the commit, and nothing was changed': '你的 {} 钩子拒绝了提交，没有任何改动',
  '{} is in progress in {}: finish it or run `{}`, then try again':
    '{} 正在 {} 中进行：请先完成它或运行 `{}`，然后重试',
  '{} has an unresolved conflict in {}: resolve it and try again': '{} 的 {} 中有未解决的冲突：请解决后重试',
  'another git command is at work in {}: try again when it is done, or delete {} if none is running':
    '另一个 Git 命令正在 {} 中运行：请等它结束后重试；若并没有在运行，请删除 {}',
  'your uncommitted or ignored {} is in the way of the change: move it and try again':
    '你未提交或被忽略的 {} 挡住了这项改动：请移走后重试',
  'the change overlaps your staged lines in {}: commit or unstage them and try again':
    '改动与你在 {} 中暂存的行重叠：请提交或取消暂存后重试',
  '{} keeps changing, so nothing was touched: try again when it is at rest':
    '{} 一直在变化，因此没有做任何改动：请稍后重试',
  '{} is outside your sparse checkout: add it with `git sparse-checkout add` and try again':
    '{} 不在稀疏检出范围内：请用 `git sparse-checkout add` 添加后重试',
  'branch {}, which the task started from, is gone: bring it back with `{}`':
    '任务起点所在的分支 {} 已不存在：请用 `{}` 恢复',
  'the change edits the submodule {}, which cannot land from here: land the other files by name':
    '改动涉及子模块 {}，无法从这里合入：请只勾选其他文件',
  'the disk is full, so nothing was changed: free some space and try again ({})':
    '磁盘已满，没有任何改动：请释放空间后重试（{}）',
  'the disk is full: free some space for {}': '磁盘已满：请为 {} 释放一些空间',
  'a pull request needs the GitHub CLI: install it from {} and run `gh auth login`':
    '创建拉取请求需要 GitHub CLI：请从 {} 安装，并运行 `gh auth login`',
  'the repository has no remote to push to: add one with `git remote add origin URL`':
    '仓库没有可推送的远程：请用 `git remote add origin URL` 添加',
  '{} has no branch to open a pull request against: push yours first': '{} 上没有可作为目标的分支：请先推送你的分支',
  '{} on {} has commits that somebody else made: update that branch by hand':
    '{}（位于 {}）上有别人的提交：请手动更新该分支',
  'the file is too large to show': '文件太大，无法显示',
}
