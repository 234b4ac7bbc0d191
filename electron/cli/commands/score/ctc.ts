import { type Command, Option } from 'commander'
import { CriterionConfig } from '../../../engine/schema/job/criterion.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import { integer, notNegative } from '../../options.ts'
import { addScoresCommand, integerList, scoreAndPrint, type ScoreOptions } from './shared.ts'

interface CtcOptions extends ScoreOptions {
  readonly labels?: number[]
  readonly starts?: number[]
  readonly text?: string
  readonly tokens?: string
  readonly lexicon?: string
  readonly blank?: number
  readonly delay: number
  readonly priors?: string
  readonly priorScale?: number
}

const noDelay = -1

function scoreCtc(options: CtcOptions, command: Command): Promise<void> {
  const { scores, labels, starts, text, tokens, lexicon, blank, delay, priors, priorScale } = options
  if (!labels && !(text && tokens))
    command.error('error: give the target, as --labels or as --text with --tokens')
  if (delay > noDelay && !starts && labels?.length !== 0)
    command.error('error: --delay needs --labels and --starts')
  if (priorScale !== undefined && !priors) command.error('error: --prior-scale needs --priors')
  if (delay < noDelay)
    throw new InputError(`The delay is ${delay}. Give 0 or more frames, or -1 for no limit.`)
  if (blank !== undefined && blank < 0)
    throw new InputError(`The blank is ${blank}, but classes count from 0.`)
  const criterion = CriterionConfig.parse({
    kind: 'ctc',
    blank,
    delay: delay === noDelay ? undefined : delay,
    priorScale: priors ? (priorScale ?? 1) : 0,
  })
  const corpus = { features: scores, transcripts: text, tokens, lexicon, priors }
  const request = {
    corpus,
    criterion,
    labels,
    starts: starts ?? (labels?.length === 0 ? [] : undefined),
  }
  return scoreAndPrint(options, request, ({ objective }) => ({ loss: -objective, objective }))
}

export function addCtcCommand(score: Command): void {
  addScoresCommand(score, 'ctc', 'CTC loss, occupancy and best path', 'logits')
    .addOption(
      new Option('--labels <ids>', 'the target of a lone matrix, such as "3 1 1"')
        .argParser(integerList)
        .conflicts(['text', 'tokens']),
    )
    .option('--text <file>', 'transcripts: Kaldi text, an MLF, or a corpus')
    .option('--tokens <file>', 'the classes: one a line, a tokens.txt, a vocab.json or a SentencePiece model')
    .option('--lexicon <file>', 'pronunciations, if the tokens are phones')
    .option(
      '--blank <class>',
      'the blank (default: the token named as one, or the class that the scores use as one)',
      integer,
    )
    .option(
      '--delay <frames>',
      'how far a label may trail its reference segment; -1 for no limit',
      integer,
      noDelay,
    )
    .option('--starts <frames>', 'the first frame of each label, for --delay', integerList)
    .option('--priors <file>', 'label priors to divide by: a probability or count for each class')
    .option('--prior-scale <scale>', 'the weight of the log priors (default: 1)', notNegative)
    .action(scoreCtc)
}
