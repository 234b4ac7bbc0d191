// The bundled aligner: its boundaries against TIMIT's, loose transcripts, and long recordings.
// LATTICEWORK_BENCH_ALIGNER names another model to measure.
import fs from 'node:fs'
import path from 'node:path'
import { listCorpus } from '../../../dist/electron/engine/corpus/layouts/list-corpus.js'
import { readTextGrid, writeTextGrid } from '../../../dist/electron/engine/formats/textgrid.js'
import { execute } from '../harness/measure.js'
import { clipsFor, pcmOf, samplesOf, withNoise, writeWav } from '../harness/recordings.js'

const model = process.env.LATTICEWORK_BENCH_ALIGNER ?? 'english'
const script = path.join(import.meta.dirname, '../sides/align.js')

/** A command’s result, with its time and memory. It has a cache of its own, so that the features are computed. */
function measured(scratch, ...args) {
  const env = { ...process.env, LATTICEWORK_CACHE: path.join(scratch, 'cache') }
  const { stdout, stderr } = execute(process.execPath, [script, ...args, '--json'], { cores: 2, env })
  return { ...JSON.parse(stdout), ...JSON.parse(stderr.trim().split('\n').at(-1)) }
}

const align = (scratch, data) => measured(scratch, 'align', model, '--data', data, '--out', `${data}-aligned`)

export function* boundaries({ librispeech, scratch }) {
  const timit = path.join(librispeech, '../timit-sample')
  const conditions = [
    { name: 'as recorded', rate: 16_000, most: 14 },
    { name: 'at 8 kHz', rate: 8000 },
    { name: 'with white noise at 10 dB', rate: 16_000, snrDb: 10 },
  ]
  for (const { name, rate, snrDb, most } of conditions) {
    const data = path.join(scratch, name)
    listCorpus(path.join(timit, 'recordings')).utterances.forEach(({ key, speaker, file, words }, seed) => {
      const samples = samplesOf(file, rate)
      const stem = path.join(data, speaker, key)
      writeWav(`${stem}.wav`, [pcmOf(snrDb ? withNoise(samples, snrDb, seed) : samples)], rate)
      fs.writeFileSync(`${stem}.txt`, words.join(' '))
    })
    align(scratch, data)
    const { phones } = measured(scratch, 'agree', `${data}-aligned`, path.join(timit, 'labels')).tiers
    yield {
      work: `Mean phone boundary error on TIMIT, ${name}, in ms`,
      ours: `${(100 * phones.within20Ms).toFixed(1)}% of ${phones.boundaries} within 20 ms`,
      ratios: [phones.meanMs],
      most,
    }
  }
}

/** Aligns the clips as one recording. `writeTranscript` gets its path less the extension. */
function alignJoined(scratch, name, clips, writeTranscript) {
  const data = path.join(scratch, name)
  writeWav(
    path.join(data, 'joined.wav'),
    clips.map(({ pcm }) => pcm),
  )
  writeTranscript(path.join(data, 'joined'))
  const result = align(scratch, data)
  fs.rmSync(data, { recursive: true })
  const [{ intervals }] = readTextGrid(path.join(`${data}-aligned`, 'joined.TextGrid')).tiers
  return { ...result, words: intervals.filter(({ text }) => text) }
}

const asText = (clips) => (stem) =>
  fs.writeFileSync(`${stem}.txt`, clips.map(({ words }) => words.join(' ')).join('\n'))

/** The percentage of the clips' words that have an interval whose middle lies in their own clip. */
function shareInOwnClip(clips, words) {
  let [right, all] = [0, 0]
  for (const clip of clips) {
    const found = words
      .filter(({ start, end }) => start + end >= 2 * clip.start && start + end < 2 * clip.end)
      .map(({ text }) => text.toUpperCase())
    for (const word of clip.words)
      if (found.includes(word)) right += found.splice(found.indexOf(word), 1).length
    all += clip.words.length
  }
  return (100 * right) / all
}

export function* looseText({ librispeech, scratch }, utterances, decoded) {
  const clips = clipsFor(utterances, 1800, decoded)
  const turns = alignJoined(scratch, 'turns', clips, (stem) => {
    const intervals = clips.map(({ start, end, words }) => ({ start, end, text: words.join(' ') }))
    writeTextGrid(`${stem}.TextGrid`, { duration: clips.at(-1).end, tiers: [{ name: 'Reader', intervals }] })
  })
  const work = '% of words in their own clip, in half an hour'
  yield { work: `${work} with turns`, ours: '', ratios: [shareInOwnClip(clips, turns.words)], least: 99.5 }

  const gap = clips.filter(({ start, end }) => end > 900 && start < 930)
  const written = clips.filter((clip) => clip.start >= 120 && !gap.includes(clip))
  const unread = listCorpus(path.join(librispeech, 'train')).utterances.slice(0, 6)
  const loose = alignJoined(scratch, 'loose', clips, asText(written.toSpliced(-60, 0, ...unread)))
  const count = written.reduce((sum, { words }) => sum + words.length, 0)
  yield {
    work: `${work} with one loose text`,
    ours: `${loose.words.length} intervals for ${count} words`,
    ratios: [shareInOwnClip(written, loose.words)],
    least: 99,
  }
  const rank = 1 + loose.doubtful.findIndex(({ start, end }) => start < 915 && end > 915)
  yield {
    work: 'Rank of the gap among the doubtful places',
    ours: `of ${loose.doubtful.length}`,
    ratios: [rank || Infinity],
    most: 10,
  }
}

export function* longRecordings({ scratch }, utterances, decoded) {
  const [one, three] = [1, 3].map((hours) => {
    const clips = clipsFor(utterances, 3600 * hours, decoded)
    const result = alignJoined(scratch, `${hours}-hours`, clips, asText(clips))
    return { ...result, share: shareInOwnClip(clips, result.words) }
  })
  const describe = ({ cpuSeconds, share }) =>
    `${cpuSeconds.toFixed(0)} CPU s, ${share.toFixed(2)}% in their own clip`
  yield {
    work: 'Seconds to align an hour on two cores',
    ours: describe(one),
    ratios: [one.seconds],
    most: 60,
  }
  yield { work: 'Peak MB for an hour', ours: '', ratios: [one.peakBytes / 1e6], most: 1000 }
  yield {
    work: 'Peak memory for three hours, against one',
    ours: describe(three),
    ratios: [three.peakBytes / one.peakBytes],
    most: 1.1,
  }
}

export default function* aligner(context) {
  const { utterances } = listCorpus(path.join(context.librispeech, 'dev'))
  const decoded = new Map()
  yield* boundaries(context)
  yield* looseText(context, utterances, decoded)
  yield* longRecordings(context, utterances, decoded)
}
