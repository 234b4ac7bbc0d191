import { type Command, Option } from 'commander'
import { CriterionConfig } from '../../../engine/schema/job/criterion.ts'
import { anyNumber, notNegative, positiveNumber } from '../../options.ts'
import { addScoresCommand, integerList, scoreAndPrint, type ScoreOptions } from './shared.ts'

interface LatticeOptions extends ScoreOptions {
  readonly lattices: string
  readonly reference: string
  readonly states?: string
  readonly tying?: string
  readonly transitions?: string
  readonly amf?: number
  readonly lmf?: number
  readonly wp?: number
  readonly realign?: boolean
  readonly kaldiModel?: string
  readonly phones?: string
  readonly words?: string
  readonly acousticScale?: number
  readonly silencePhones?: number[]
  readonly boost: number
  readonly smbr?: boolean
}

const kaldiAcousticScale = 0.1

function scoreLattice(options: LatticeOptions, command: Command): Promise<void> {
  const {
    scores,
    lattices,
    reference,
    states,
    tying,
    transitions,
    kaldiModel,
    silencePhones,
    lmf,
    wp,
    realign,
    boost,
    smbr,
  } = options
  if (!kaldiModel && !(states && tying && transitions))
    command.error('error: give the HMMs, as --states, --tying and --transitions, or as --kaldi-model')
  if (silencePhones?.some((phone) => phone < 1)) command.error('error: phone ids count from 1')
  const amf = kaldiModel ? 1 / (options.acousticScale ?? kaldiAcousticScale) : options.amf
  const kind = smbr || boost > 0 ? { kind: smbr ? 'smbr' : 'boosted-mmi', boost } : { kind: 'mmi' }
  const criterion = CriterionConfig.parse({ ...kind, amf, lmf, wp, realign })
  const corpus = {
    features: scores,
    labels: reference,
    lattices,
    states,
    tying,
    transitions,
    kaldiModel,
    kaldiPhones: options.phones,
    kaldiWords: options.words,
    silencePhones,
  }
  return scoreAndPrint(
    options,
    { corpus, criterion },
    ({ dengamma, objective, logTotal, droppedFrames }) => ({
      dengamma,
      objective,
      logTotal,
      droppedFrames,
    }),
  )
}

export function addLatticeCommand(score: Command): void {
  const cntk = (flags: string, description: string): Option =>
    new Option(flags, description).helpGroup('CNTK and HTK systems:').conflicts('kaldiModel')
  const kaldi = (flags: string, description: string): Option =>
    new Option(flags, description).helpGroup('Kaldi systems:').conflicts('tying')
  addScoresCommand(score, 'lattice', 'MMI, boosted MMI or sMBR over denominator lattices', 'log-likelihoods')
    .requiredOption('--lattices <path>', 'a CNTK toc, a folder of SLF files, or a Kaldi archive')
    .requiredOption('--reference <file>', 'a state-level MLF, or Kaldi alignments')
    .option('--boost <factor>', 'boosted MMI’s factor', notNegative, 0)
    .option('--smbr', 'state-level minimum Bayes risk; the gamma file then holds the error signal')
    .addOption(cntk('--states <file>', 'senone names, one a line'))
    .addOption(cntk('--tying <file>', 'each unit’s topology and senones'))
    .addOption(cntk('--transitions <file>', 'each topology’s probabilities'))
    .addOption(cntk('--amf <factor>', 'divides acoustic scores (default: 14)').argParser(positiveNumber))
    .addOption(cntk('--lmf <factor>', 'multiplies language model scores (default: 14)').argParser(anyNumber))
    .addOption(cntk('--wp <score>', 'word penalty (default: 0)').argParser(anyNumber))
    .addOption(cntk('--realign', 'realign the states inside each reference phone'))
    .addOption(kaldi('--kaldi-model <file>', 'the transition model, such as final.mdl'))
    .addOption(
      kaldi(
        '--acoustic-scale <factor>',
        `multiplies acoustic scores (default: ${kaldiAcousticScale})`,
      ).argParser(positiveNumber),
    )
    .addOption(kaldi('--phones <file>', 'phone names for the window (default: phones.txt beside the model)'))
    .addOption(
      kaldi(
        '--words <file>',
        'word names for the window (default: words.txt beside the lattices or the model)',
      ),
    )
    .addOption(kaldi('--silence-phones <ids>', 'such as 1:2').argParser(integerList))
    .action(scoreLattice)
}
