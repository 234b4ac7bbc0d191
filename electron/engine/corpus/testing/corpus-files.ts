import fs from 'node:fs'
import path from 'node:path'
import { writeHtkFeatures } from '../../formats/htk/features.ts'
import { CorpusConfig } from '../../schema/job/corpus.ts'
import { ReaderConfig } from '../../schema/job/reader.ts'
import { openCorpus } from '../corpus.ts'

export const classCount = 5
export const classOfFrame = (utterance, frame) => (utterance + Math.floor(frame / 3)) % classCount

export function writeLines(folder, name, lines) {
  const file = path.join(folder, name)
  fs.writeFileSync(file, lines.map((line) => `${line}\n`).join(''))
  return file
}

/** An archive and its list. By default a frame is [utterance number, frame number], so it tells where it came from. */
export function writeFeatures(
  folder,
  lengths,
  { name = 'feats', key = (u) => `u${u}`, frame = (u, t) => [u, t] } = {},
) {
  const rows = lengths.flatMap((frames, u) => Array.from({ length: frames }, (_, t) => frame(u, t)))
  const data = Float32Array.from(rows.flat())
  writeHtkFeatures(path.join(folder, `${name}.htk`), { rows: rows.length, cols: rows[0].length, data })
  let end = 0
  const lines = lengths.map((frames, u) => `${key(u)}.mfc=.../${name}.htk[${end},${(end += frames) - 1}]`)
  return writeLines(folder, `${name}.scp`, lines)
}

/** Segments of three frames, labelled by `classOfFrame`. An utterance of length null is left out. */
export function writeLabels(folder, lengths, name = 'labels.mlf') {
  const entries = lengths.flatMap((frames, u) => {
    if (frames === null) return []
    const segments = Array.from({ length: Math.ceil(frames / 3) }, (_, segment) => {
      const [start, end] = [3 * segment, Math.min(frames, 3 * segment + 3)]
      return `${start * 100000} ${end * 100000} s${classOfFrame(u, start)}`
    })
    return [`"*/u${u}.lab"`, ...segments, '.']
  })
  return writeLines(folder, name, ['#!MLF!#', ...entries])
}

export function writeCorpus(folder, lengths, options = {}) {
  return {
    features: writeFeatures(folder, lengths, options),
    labels: writeLabels(folder, options.labelLengths ?? lengths),
    states: writeLines(
      folder,
      'states',
      Array.from({ length: classCount }, (_, id) => `s${id}`),
    ),
  }
}

export function requestOf(corpus, reader = {}, more = {}) {
  return {
    corpus: CorpusConfig.parse(corpus),
    reader: ReaderConfig.parse(reader),
    needs: 'frame-labels',
    ...more,
  }
}

export const open = (corpus, reader = {}, more = {}) => openCorpus(requestOf(corpus, reader, more))

/** An epoch's minibatches, copied out of the rotating buffers. */
export async function readEpoch(reader, minibatch, more = {}) {
  const epoch = await reader.startEpoch({
    epoch: 1,
    seed: 1,
    minibatch,
    ...more,
  })
  const minibatches = []
  for await (const one of epoch) minibatches.push(plainCopy(one))
  return { frames: epoch.frames, minibatches }
}

export function plainCopy(value) {
  return JSON.parse(JSON.stringify(value, (_, part) => (ArrayBuffer.isView(part) ? Array.from(part) : part)))
}

/** `utterance:frame` for each row that is no gap, read from the features of `writeFeatures`. */
export function framesOf({ features, utteranceOfRow }) {
  return utteranceOfRow.flatMap((id, row) =>
    id < 0 ? [] : `${features.features[2 * row]}:${features.features[2 * row + 1]}`,
  )
}
