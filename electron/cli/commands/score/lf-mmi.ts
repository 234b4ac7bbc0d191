import type { Command } from 'commander'
import { CriterionConfig } from '../../../engine/schema/job/criterion.ts'
import { addScoresCommand, scoreAndPrint, type ScoreOptions } from './shared.ts'

interface LfMmiOptions extends ScoreOptions {
  readonly numerator: string
  readonly denominator: string
}

function scoreLfMmi(options: LfMmiOptions): Promise<void> {
  const { scores, numerator, denominator } = options
  const request = {
    corpus: { features: scores },
    criterion: CriterionConfig.parse({ kind: 'lf-mmi', leak: 0, l2: 0, crossEntropy: 0 }),
    graphs: { numerator, denominator },
  }
  return scoreAndPrint(options, request, ({ objective, logTotal = 0 }) => ({
    objective,
    logNumerator: objective + logTotal,
    logDenominator: logTotal,
  }))
}

export function addLfMmiCommand(score: Command): void {
  addScoresCommand(
    score,
    'lf-mmi',
    'lattice-free MMI, with no leak, and the denominator’s occupancy',
    'log scores',
  )
    .requiredOption(
      '--numerator <file>',
      'an acceptor in OpenFst’s text form; label n is class n - 1, and each arc takes a frame',
    )
    .requiredOption('--denominator <file>', 'likewise')
    .action(scoreLfMmi)
}
