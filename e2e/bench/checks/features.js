// From WAV files to an archive of features, without either side's start-up, which a job has already paid for.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { listCorpus } from '../../../dist/electron/engine/corpus/layouts/list-corpus.js'
import { loadMatrix, openMatrices, readAudio } from '../../../dist/electron/engine/index.js'
import { agreement, alternate, execute, framesPerSecond } from '../harness/measure.js'
import { runPeer } from '../peers/install.js'

function wavOf({ samples, sampleRate }) {
  const header = Buffer.alloc(44)
  header.write('RIFF....WAVEfmt ')
  header.write('data', 36)
  const bytes = 2 * samples.length
  const words = {
    4: 36 + bytes,
    16: 16,
    20: 0x1_0001,
    24: sampleRate,
    28: 2 * sampleRate,
    32: 0x10_0002,
    40: bytes,
  }
  for (const [offset, word] of Object.entries(words)) header.writeUInt32LE(word, Number(offset))
  return Buffer.concat([header, Buffer.from(Int16Array.from(samples).buffer)])
}

/** Kaldi reads FLAC only through a process for each file, which would be timed too. */
function writeWavFolder(source, folder) {
  fs.mkdirSync(folder)
  const lines = listCorpus(source).utterances.map(({ key, file }) => {
    const wav = path.join(folder, `${key}.wav`)
    fs.writeFileSync(wav, wavOf(readAudio(file)))
    return `${key} ${wav}\n`
  })
  fs.writeFileSync(path.join(folder, 'wav.scp'), lines.join(''))
  fs.copyFileSync(path.join(source, 'text'), path.join(folder, 'text'))
}

function valuesIn(file) {
  const entries = openMatrices(file).entries.toSorted((a, b) => a.key.localeCompare(b.key))
  const frames = entries.reduce((sum, entry) => sum + entry.frames, 0)
  return { frames, values: entries.flatMap((entry) => [...loadMatrix(entry).data]) }
}

export default async function* features({ an4, scratch, rounds }) {
  const [data, out, archive] = ['wav', 'features', 'features.ark'].map((name) => path.join(scratch, name))
  writeWavFolder(path.join(an4, 'train'), data)
  const script = path.join(import.meta.dirname, '../sides/features.js')
  for (const [kind, title] of Object.entries({ fbank: 'Filter bank', mfcc: 'MFCC' })) {
    const { first, second, ratios } = await alternate(
      rounds,
      () => {
        fs.rmSync(out, { recursive: true, force: true })
        return JSON.parse(
          execute(process.execPath, [script, data, JSON.stringify({ kind, normalizeBy: 'none' }), out], {
            cores: 1,
          }).stdout,
        )
      },
      () => {
        const [startUp, whole] = [os.devNull, path.join(data, 'wav.scp')].map((list) =>
          runPeer('kaldi', `compute-${kind}-feats`, ['--dither=0', `scp:${list}`, `ark:${archive}`], {
            mayFail: list === os.devNull,
          }),
        )
        return { seconds: whole.seconds - startUp.seconds }
      },
    )
    const [ours, kaldis] = [path.join(out, 'features.scp'), archive].map(valuesIn)
    yield {
      work: `${title} of AN4 from WAV files, 1 thread`,
      ours: framesPerSecond(ours.frames, first.seconds),
      other: `Kaldi: ${framesPerSecond(ours.frames, second.seconds)}`,
      ratios,
      least: 2,
      agreements: [agreement('features', ours.values, kaldis.values, 1e-4)],
    }
  }
}
