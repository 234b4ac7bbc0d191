import path from 'node:path'
import type { Corpus } from '../../corpus/corpus.ts'
import { spreadOverFrames } from '../../corpus/labels/alignments.ts'
import { unlessDamaged } from '../../formats/io/stored.ts'
import { readText } from '../../formats/io/text.ts'
import { writeFileAtomically } from '../../formats/io/write.ts'
import { hmmFilesIn, readHmmModel } from '../../hmm/files.ts'
import type { HmmModel } from '../../hmm/model.ts'
import type { CriterionOfKind } from '../../schema/job/criterion.ts'
import type { CriterionDefinition } from '../definition.ts'
import { ChainGraphs, phonesOfLabels } from './graphs.ts'
import { lfMmiInspection } from './inspection.ts'
import { lfMmiCriterion } from './operation.ts'
import { countPhones, PhoneCounts, PhoneModel } from './phone-model.ts'

type Config = CriterionOfKind<'lf-mmi'>

const phoneModelFileIn = (folder: string): string => path.join(folder, 'phone-model.json')
const hmmsIn = (folder: string): HmmModel => readHmmModel(hmmFilesIn(folder).states)

function readPhoneModel(file: string): PhoneModel {
  const text = readText(file)
  return unlessDamaged(file, 'the phone model is', () => new PhoneModel(PhoneCounts.parse(JSON.parse(text))))
}

/** From the labels alone, so that no features are read. */
function phonesOf({ loader, utterances }: Corpus, index: number, hmm: HmmModel): number[] {
  const { labels, starts } = loader.labelSegmentsOf(index, 0)
  const classes = spreadOverFrames(labels, starts, utterances[index].frames)
  return phonesOfLabels(classes, hmm).map(({ phone }) => phone)
}

export const lfMmi: CriterionDefinition<Config> = {
  targets: () => ({ needs: 'frame-labels' }),
  prepare({ longHistories }, { corpus, folder }, onProgress) {
    const hmm = hmmsIn(folder)
    const said = corpus.utterances.map((_, index, all) => {
      onProgress(index / all.length)
      return phonesOf(corpus, index, hmm)
    })
    writeFileAtomically(phoneModelFileIn(folder), JSON.stringify(countPhones(said, longHistories)))
  },
  outputs: ({ crossEntropy }, ofTargets) => [
    ofTargets,
    ...(crossEntropy > 0 ? [{ ...ofTargets, name: 'regulariser' }] : []),
  ],
  operation(config, { folder }) {
    // Stored scores bring their own graphs, and show the plain objective's gradient.
    if (folder === undefined) return lfMmiCriterion()
    const graphs = new ChainGraphs(hmmsIn(folder), readPhoneModel(phoneModelFileIn(folder)), config)
    return lfMmiCriterion({
      ...config,
      graphsOf: (reference) => ({
        numerator: graphs.numeratorOf(reference),
        denominator: graphs.denominator,
      }),
    })
  },
  inspection: lfMmiInspection,
}
