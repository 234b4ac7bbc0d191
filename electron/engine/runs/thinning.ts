/**
 * Which of a run's checkpoints to drop so that `keep` remain. `steps` rise. The two newest stay, since the newest may
 * turn out damaged, and so do the protected ones. What stays is spread evenly on a log scale of steps, because
 * alignments change fastest early in training.
 */
export function checkpointsToDrop(
  steps: readonly number[],
  isProtected: (index: number) => boolean,
  keep: number,
): number[] {
  const kept = steps.map((_, index) => index)
  const dropped: number[] = []
  const gapWithout = (at: number): number => Math.log((steps[kept[at + 1]] + 1) / (steps[kept[at - 1]] + 1))
  while (kept.length > keep) {
    let choice = -1
    for (let at = 1; at < kept.length - 2; at++) {
      if (!isProtected(kept[at]) && (choice < 0 || gapWithout(at) < gapWithout(choice))) choice = at
    }
    if (choice < 0) break
    dropped.push(...kept.splice(choice, 1))
  }
  return dropped
}
