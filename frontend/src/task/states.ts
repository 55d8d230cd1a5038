import type { State, Task } from '../api/types'

const among =
  (...states: State[]) =>
  (task: Task) =>
    states.includes(task.state)

export const isLive = among('queued', 'running', 'checking', 'waiting')
export const isStopped = among('failed', 'cancelled', 'interrupted')
export const isFinished = among('landed', 'discarded')

/** Whether the task rests and can be set going again. A plan's leaf is driven through its plan. */
export const isOpen = (task: Task) => !isLive(task) && !isFinished(task) && !task.parent
export const isLandable = (task: Task) => isOpen(task) && task.change.files > 0

export const chosenAttempt = (task: Task) => task.attempts?.[task.chosen - 1]
