// Which class is CTC's blank. Toolkits put it first or last, and a token list may misname it or leave it out.
import type { Matrix } from '../../formats/matrix.ts'
import { greedyPath } from '../../recognition/ctc-paths.ts'
import { InputError } from '../../schema/errors.ts'

export interface BlankQuestion {
  readonly classes: number
  /** The user's choice, which always stands. */
  readonly asked?: number
  /** By its name, or by a rule of the command. */
  readonly presumed?: number
  /** Whether the tokens are one short, so that the blank's place moves their numbers. */
  readonly isUnlisted: boolean
  /** A few utterances' scores. */
  readonly sample: readonly Matrix[]
  /** The loss of each of them with this blank; infinite for one that cannot then be scored. */
  lossesWith(blank: number): readonly number[]
}

/** A class that wins this few frames may do so by chance. */
const leastWins = 8

/** The class that is likeliest in most frames, if there is one. */
function commonestIn(sample: readonly Matrix[], classes: number): number | undefined {
  const wins = new Float64Array(classes)
  for (const scores of sample) {
    greedyPath(scores).forEach((id, frame) => {
      const row = scores.data.subarray(frame * classes, (frame + 1) * classes)
      if (row.indexOf(row[id], id + 1) < 0) wins[id]++
    })
  }
  const id = wins.reduce((best, count, other) => (count > wins[best] ? other : best), 0)
  return wins[id] >= leastWins && 2 * wins[id] > sample.reduce((sum, { rows }) => sum + rows, 0)
    ? id
    : undefined
}

/** The candidate whose loss is under half of every other's, and lower by more than chance would make it. */
function plainWinner(candidates: readonly number[], question: BlankQuestion): number | undefined {
  const losses = candidates.map((blank) => question.lossesWith(blank))
  const isTelling = question.sample.map((_, at) => losses.some((each) => Number.isFinite(each[at])))
  const totals = losses.map((each) => each.reduce((sum, loss, at) => (isTelling[at] ? sum + loss : sum), 0))
  const [best, next = Infinity] = totals.toSorted((a, b) => a - b)
  return best < next / 2 && best < next - 10 ? candidates[totals.indexOf(best)] : undefined
}

/** Throws if neither a name nor the scores tell. */
export function workOutBlank(question: BlankQuestion): { blank: number; notes: string[] } {
  const { classes, asked, isUnlisted } = question
  const commonest = commonestIn(question.sample, classes)
  const given = asked ?? question.presumed
  if (given !== undefined) {
    if (
      commonest === undefined ||
      commonest === given ||
      plainWinner([given, commonest], question) !== commonest
    )
      return { blank: given, notes: [] }
    const finding = `The scores use class ${commonest} as their blank, not ${given}`
    return asked === undefined
      ? { blank: commonest, notes: [`${finding}. --blank sets it.`] }
      : {
          blank: asked,
          notes: [
            `${finding}, so these losses mean little. Leave the blank to be worked out, or give ${commonest}.`,
          ],
        }
  }
  const likely = !isUnlisted && commonest !== undefined ? [commonest] : []
  const blank = plainWinner([...new Set([0, classes - 1, ...likely])], question)
  if (blank !== undefined)
    return {
      blank,
      notes: [`No token is named as the blank; the scores show that it is class ${blank}. --blank sets it.`],
    }
  throw new InputError(
    `No token is named as the blank, and the scores do not show which class it is. Name it <blank> in the tokens, or give its number (--blank): 0 is PyTorch’s, and ${classes - 1} NeMo’s and CNTK’s.`,
  )
}
