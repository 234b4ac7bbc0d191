// AN4 as files that Kaldi and a job both read. It comes with Kaldi lattices for only 100 utterances, so all are made here.
import fs from 'node:fs'
import path from 'node:path'
import zlib from 'node:zlib'
import { kaldiArchiveWriter, loadMatrix, openMatrices } from '../../../dist/electron/engine/index.js'
import { say } from '../../../resources/scripts/setup/shell.js'
import { runPeer } from './install.js'

const linesOf = (file) =>
  fs
    .readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))

/** In OpenFst's text form. Silence is required at both ends, and is free between words. */
function lexiconFst(pronunciations) {
  const [start, afterSilence, afterWord, end] = [0, 1, 2, 3]
  const arcs = [
    [start, afterSilence, 'sil', '<eps>'],
    [afterWord, afterSilence, 'sil', '<eps>'],
  ]
  let states = end
  const homophones = new Map()
  for (const [word, ...phones] of pronunciations) {
    // A mark after each word tells it from its homophones, and from longer words that begin with it.
    homophones.set(phones.join(), (homophones.get(phones.join()) ?? 0) + 1)
    states++
    for (const from of [afterSilence, afterWord]) arcs.push([from, states, phones[0], word])
    for (const phone of phones.slice(1)) arcs.push([states, ++states, phone, '<eps>'])
    arcs.push([states, afterWord, `#${homophones.get(phones.join())}`, '<eps>'])
  }
  return [...arcs, [afterSilence]].map((fields) => `${fields.join(' ')}\n`).join('')
}

/** With the beams that AN4's own lattices were made with. */
function writeLattices(an4, cwd) {
  const given = (name) => path.join(an4, 'kaldi', name)
  const kaldi = (program, ...args) => runPeer('kaldi', program, args, { cwd })
  const [phones, words, model] = ['phones.txt', 'words.txt', 'final.mdl'].map(given)
  const marks = linesOf(phones).flatMap(([name, id]) => (name.startsWith('#') ? [id] : []))
  fs.writeFileSync(path.join(cwd, 'marks.int'), `${marks.join('\n')}\n`)
  fs.writeFileSync(path.join(cwd, 'L.txt'), lexiconFst(linesOf(path.join(an4, 'lexicon.txt'))))
  kaldi('fstcompile', `--isymbols=${phones}`, `--osymbols=${words}`, 'L.txt', 'L.fst')
  kaldi('fstarcsort', '--sort_type=olabel', 'L.fst', 'L.fst')
  kaldi(
    'arpa2fst',
    '--disambig-symbol=#0',
    `--read-symbol-table=${words}`,
    path.join(an4, 'unigram.arpa'),
    'G.fst',
  )
  const graphOptions = ['--read-disambig-syms=marks.int', '--self-loop-scale=0.1']
  kaldi('compile-graph', ...graphOptions, given('tree'), model, 'L.fst', 'G.fst', 'HCLG.fst')
  const beams = ['--beam=24', '--lattice-beam=18', '--acoustic-scale=0.1', '--max-active=5000']
  const features = 'ark:add-deltas ark:feats.ark ark:- |'
  kaldi('gmm-latgen-faster', ...beams, model, 'HCLG.fst', features, 'ark:unsorted.ark')
  kaldi('lattice-copy', 'ark:unsorted.ark', `ark,scp:${path.join(cwd, 'lat.ark')},lat.scp`)
  fs.rmSync(path.join(cwd, 'unsorted.ark'))
}

/** A job's `corpus` keys. */
export function kaldiCorpus({ an4, cache }) {
  const folder = path.join(cache, 'kaldi')
  const [features, labels, lattices, done] = ['feats.ark', 'ali.ark', 'lat.scp', 'done'].map((name) =>
    path.join(folder, name),
  )
  if (!fs.existsSync(done)) {
    say('Making Kaldi lattices for AN4, once')
    fs.mkdirSync(folder, { recursive: true })
    const archive = kaldiArchiveWriter(features)
    for (const entry of openMatrices(path.join(an4, 'htk/train.scp')).entries)
      archive.add(entry.key, loadMatrix(entry))
    archive.commit()
    fs.writeFileSync(labels, zlib.gunzipSync(fs.readFileSync(path.join(an4, 'kaldi/ali.ark.gz'))))
    writeLattices(an4, folder)
    fs.writeFileSync(done, '')
  }
  return { features, labels, lattices, kaldiModel: path.join(an4, 'kaldi/final.mdl'), silencePhones: [1] }
}
