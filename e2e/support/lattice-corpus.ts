// A small made-up corpus in HTK's and CNTK's form, with lattices that hold real competition.
import fs from 'node:fs'
import path from 'node:path'
import { writeHtkFeatures } from '../../electron/engine/formats/htk/features.ts'
import { seededRandom } from './random.ts'

const lexicon = { BAT: 'b a t', TAB: 't a b', BIT: 'b i t', TAT: 't a t', BIB: 'b i b' }
const words = Object.keys(lexicon)
const phones = ['sil', 'a', 'b', 'i', 't']
const senones = phones.flatMap((phone) => [2, 3, 4].map((state) => `${phone}_s${state}`))
const dim = 8
const seconds = (frames) => (frames / 100).toFixed(2)

function makeUtterance(random) {
  const timed = (phone) => ({ phone, states: [0, 1, 2].map(() => 1 + random.below(4)) })
  const said = Array.from({ length: 2 + random.below(3) }, () => words[random.below(words.length)])
  return ['<s>', ...said, '</s>'].map((word) => ({
    word,
    phones: (lexicon[word] ?? 'sil').split(' ').map(timed),
  }))
}

const framesOf = ({ states }) => states[0] + states[1] + states[2]

function mlfLines(utterance) {
  let frame = 0
  return utterance.flatMap(({ word, phones: own }) =>
    own.flatMap(({ phone, states }, place) =>
      states.map((frames, state) => {
        const marks = state > 0 ? '' : ` ${phone} 0${place > 0 ? '' : ` ${word}`}`
        return `${frame * 1e5} ${(frame += frames) * 1e5} ${phone}_s${state + 2} 0${marks}`
      }),
    ),
  )
}

/** Every word competes in every word's place, with the reference's phone boundaries. */
function slfOf(utterance) {
  const [nodes, arcs] = [['I=0 t=0.00'], []]
  let frame = 0
  utterance.forEach(({ word, phones: own }, node) => {
    frame += own.reduce((sum, phone) => sum + framesOf(phone), 0)
    nodes.push(`I=${node + 1} t=${seconds(frame)}`)
    for (const rival of lexicon[word] ? words : [word]) {
      const units = (lexicon[rival] ?? 'sil')
        .split(' ')
        .map((phone, place) => `${phone},${seconds(framesOf(own[place]))}:`)
      arcs.push(
        `J=${arcs.length} S=${node} E=${node + 1} W=${rival} a=0 l=${lexicon[word] ? -1.609 : 0} d=:${units.join('')}`,
      )
    }
  })
  return ['VERSION=1.0', `N=${nodes.length} L=${arcs.length}`, ...nodes, ...arcs]
}

/**
 * Writes the corpus into `folder`. `files` has the keys of the `htk-mmi` recipe, `settings` the same as arguments of
 * `--set`, and `transcripts` each key's words, without the `<s>` and `</s>` that the labels give to silence.
 */
export function writeLatticeCorpus(folder, { utterances = 24, seed = 1, noise = 1.2 } = {}) {
  const random = seededRandom(seed)
  const centres = senones.map(() => Array.from({ length: dim }, random.normal))
  const write = (name, lines) => {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    fs.writeFileSync(path.join(folder, name), `${lines.join('\n')}\n`)
    return path.join(folder, name)
  }
  const [scp, mlf, values, transcripts] = [[], ['#!MLF!#'], [], {}]
  for (let index = 0; index < utterances; index++) {
    const key = `utt${String(index + 1).padStart(3, '0')}`
    const utterance = makeUtterance(random)
    const first = values.length / dim
    for (const { phone, states } of utterance.flatMap((word) => word.phones)) {
      states.forEach((frames, state) => {
        const centre = centres[senones.indexOf(`${phone}_s${state + 2}`)]
        for (let frame = 0; frame < frames; frame++)
          values.push(...centre.map((mean) => mean + noise * random.normal()))
      })
    }
    scp.push(`${key}.mfc=.../features.htk[${first},${values.length / dim - 1}]`)
    mlf.push(`"${key}.lab"`, ...mlfLines(utterance), '.')
    write(`lattices/${key}.lat`, slfOf(utterance))
    transcripts[key] = utterance.slice(1, -1).map(({ word }) => word)
  }
  writeHtkFeatures(path.join(folder, 'features.htk'), {
    rows: values.length / dim,
    cols: dim,
    data: Float32Array.from(values),
  })
  const files = {
    features: write('train.scp', scp),
    labels: write('train.mlf', mlf),
    states: write('state.list', senones),
    tying: write(
      'model.overalltying',
      phones.map((phone) => `${phone} T3 ${phone}_s2 ${phone}_s3 ${phone}_s4`),
    ),
    transitions: write('model.transprob', ['T3 3 1 0 0 0 0.6 0.4 0 0 0 0.6 0.4 0 0 0 0.6 0.4']),
    lattices: path.join(folder, 'lattices'),
  }
  const text = write(
    'text',
    Object.entries(transcripts).map(([key, said]) => [key, ...said].join(' ')),
  )
  return { files, settings: Object.entries(files).map(([key, file]) => `${key}=${file}`), text, transcripts }
}
