// The hybrid recipe on AN4, for its conformance test and its benchmark.
import path from 'node:path'
import { readCtm } from '../../dist/electron/engine/formats/ctm.js'
import { readMlf } from '../../dist/electron/engine/formats/htk/mlf.js'

export function an4Settings(an4) {
  const files = { train: 'train', dev: 'dev', lexicon: 'lexicon.txt', lm: 'an4.arpa' }
  return Object.entries(files).map(([key, name]) => `${key}=${path.join(an4, name)}`)
}

/** The median distance, in ms, of the word starts in an alignment of dev from those that Kaldi found. */
export function medianWordStartError(an4, ctmFile) {
  const kaldi = new Map(readMlf(path.join(an4, 'htk/dev.mlf')).map(({ key, segments }) => [key, segments]))
  const errors = readCtm(ctmFile).flatMap(({ key, words }) => {
    const marked = kaldi.get(key).filter(({ word }) => word && !word.startsWith('<'))
    return words.map(({ start }, index) => Math.abs(Math.round(1000 * start) - 10 * marked[index].start))
  })
  return { words: errors.length, medianMs: errors.sort((a, b) => a - b)[errors.length >> 1] }
}
