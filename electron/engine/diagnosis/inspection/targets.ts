// One utterance's targets under a correction, made by the same code that makes them for training.
import { maxUnitStates } from '../../backend/sequence-kernels.ts'
import type { Corpus } from '../../corpus/corpus.ts'
import type { NamedSegment } from '../../corpus/corpus-types.ts'
import { pinnedRecord } from '../../corpus/corrections/pins.ts'
import { getRecord } from '../../corpus/index/page-store.ts'
import { spreadOverFrames } from '../../corpus/labels/alignments.ts'
import { type Alignment, pauseWord } from '../../recognition/alignment/align.ts'
import type { FrameClock } from '../../schema/frame-clock.ts'
import { skipped } from '../../schema/outcome.ts'
import type { AnyPin } from '../../schema/run/corrections.ts'
import type { Targets } from './inspected-stage.ts'

/** From the corpus's files, with `pins` laid over its frame labels. */
export function storedTargets(
  corpus: Corpus,
  key: string,
  pins: readonly AnyPin[],
  clock: FrameClock,
): Targets {
  const at = corpus.indexOf(key)
  if (at === undefined) {
    const cause = corpus.skipped.find((each) => each.key === key)?.cause
    return { supervision: skipped(cause ?? { kind: 'notInCorpus' }), words: [] }
  }
  const { pages, alignments, vocabulary, labelStreams } = corpus.index
  const pinned =
    pins.length > 0 && alignments.length > 0
      ? pinnedRecord(getRecord(pages, alignments[0][at]), pins, clock, {
          vocabulary,
          classNames: labelStreams[0].classNames,
        })
      : undefined
  const loader = pinned instanceof Int32Array ? corpus.loader.relabelled(pinned) : corpus.loader
  const loaded = loader.load(at)
  if ('reason' in loaded) return { supervision: loaded, words: [] }
  const { words, segments } = loader.describe(loaded)
  return { supervision: pinned && 'reason' in pinned ? pinned : loader.supervise(loaded), words, segments }
}

function segmentsOf({ phones, words }: Alignment): NonNullable<Targets['segments']> {
  const spoken: NamedSegment[] = []
  phones.forEach(({ word, start, end }, index) => {
    const firstFrame =
      (word >= 0 && phones[index - 1]?.word === word ? spoken.pop()?.firstFrame : undefined) ?? start
    spoken.push({ name: words[word] ?? pauseWord, firstFrame, frames: end - firstFrame })
  })
  return {
    words: spoken,
    phones: phones.map(({ unit, start, end }) => ({ name: unit, firstFrame: start, frames: end - start })),
  }
}

/** For a job that makes its own alignments: `stored`, with `alignment` as its reference. */
export function realignedTargets(stored: Targets, alignment: Alignment, { hmm }: Corpus): Targets {
  const { classes, words, phones } = alignment
  const segments = segmentsOf(alignment)
  if ('reason' in stored.supervision || !hmm) return { ...stored, words, segments }
  // By their states, since a run of version 1 has other names for the same units.
  const { senones } = hmm.units
  const units = phones.map(({ start, end }) => {
    const states = [...new Set(classes.subarray(start, end))]
    const statesOf = (unit: number): Int32Array =>
      senones.subarray(unit * maxUnitStates, (unit + 1) * maxUnitStates)
    return hmm.unitNames.findIndex((_, unit) => states.every((state) => statesOf(unit).includes(state)))
  })
  const marked = units.every((unit) => unit >= 0)
  const reference = {
    reference: classes,
    referencePhones: marked
      ? Int32Array.from(phones.flatMap(({ start, end }, at) => [units[at], start, end - start]))
      : undefined,
    referenceUnits: marked
      ? spreadOverFrames(
          units,
          phones.map(({ start }) => start),
          classes.length,
        )
      : undefined,
  }
  return { supervision: { ...stored.supervision, ...reference }, words, segments }
}
