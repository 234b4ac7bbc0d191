import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { readNpy } from '../../electron/engine/formats/npy.ts'
import { readScp } from '../../electron/engine/formats/scp.ts'
import { openReader } from '../../electron/engine/batching/open-reader.ts'
import { open, readEpoch, writeFeatures } from '../../electron/engine/corpus/testing/corpus-files.ts'
import { hasReferenceData, referenceFile } from '../support/reference-data.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const golden = (name) => referenceFile('golden/htk', name)
const an4 = (name) => referenceFile('an4', name)
const inThread = (corpus) => openReader(corpus, { worker: false })

describe.skipIf(!hasReferenceData)('the reader against CNTK', () => {
  test.each([
    { mode: 'frames', frames: 50 },
    { mode: 'utterances', utterances: 1 },
    { mode: 'truncated', frames: 20, channels: 1 },
  ])('gives CNTK’s stacked frames and labels: $mode', async (minibatch) => {
    const files = {
      features: golden('splice/features.scp'),
      labels: golden('splice/labels.mlf'),
      states: golden('an4/state.list'),
    }
    const { minibatches } = await readEpoch(inThread(open(files, { dim: 363, randomize: 'none' })), minibatch)
    expect(minibatches.flatMap(({ features, frames }) => features.features.slice(0, 363 * frames))).toEqual([
      ...readNpy(golden('splice/spliced.npy')).data,
    ])
    expect(minibatches.flatMap(({ labels, frames }) => labels.labels.classes.slice(0, frames))).toEqual([
      ...readNpy(golden('splice/labels.npy')).data,
    ])
  })

  test('marks boundaries as CNTK’s CTC labels do, and reads those as the same targets', async () => {
    // The features of this list are not to be had, so stand-ins of the same keys and lengths carry the labels.
    const listed = readScp(golden('an4/glob_0000.scp')).entries.slice(0, 70)
    const lengths = listed.map(({ rows }) => rows.last - rows.first + 1)
    const states = golden('an4/state_ctc.list')
    const corpusOf = (key, labels) =>
      open(
        { features: writeFeatures(newFolder(), lengths, { key }), labels, states },
        { markBoundaries: true },
        { needs: 'ctc-frame-labels' },
      )
    const read = async (corpus) =>
      (
        await readEpoch(
          inThread(corpus),
          { mode: 'utterances', utterances: 1 },
          { inOrder: true, labelMatrix: 'sparse' },
        )
      ).minibatches

    const fromMlf = corpusOf((u) => listed[u].key, golden('an4/glob_0000.cut.mlf'))
    expect(fromMlf.labelStreams[0]).toMatchObject({ count: 133, ctc: { blank: 132 } })
    const minibatches = await read(fromMlf)
    const lines = minibatches.flatMap(
      (
        {
          labels: {
            labels: { sparse },
          },
        },
        u,
      ) => sparse.indices.map((id, t) => `${u} |l ${id}:${sparse.values[t]}`),
    )
    expect(lines).toEqual(fs.readFileSync(golden('an4/ctc_glob_0000.mlf'), 'utf8').trim().split(/\s*\n/))

    const targets = (all) => all.map(({ utterances }) => utterances[0].target)
    expect(targets(await read(corpusOf(String, golden('an4/ctc_glob_0000.mlf'))))).toEqual(
      targets(minibatches),
    )
  })
})

describe.skipIf(!hasReferenceData)('the reader on AN4', () => {
  test('Kaldi’s alignments give the MLF’s states and phone boundaries, and both kinds of lattice load', () => {
    const features = an4('htk/train.scp')
    const htk = open(
      {
        features,
        labels: an4('htk/train.mlf'),
        states: an4('htk/state.list'),
        tying: an4('cntk/model.overalltying'),
        transitions: an4('cntk/model.transprob'),
        lattices: an4('cntk/den.lats.toc'),
      },
      {},
      { needs: 'lattices' },
    )
    const kaldiFiles = {
      features,
      labels: an4('kaldi/ali.ark.gz'),
      kaldiModel: an4('kaldi/final.mdl'),
      lattices: an4('kaldi/lat.100.ark.gz'),
    }
    const kaldi = open(kaldiFiles, { maxSkippedShare: 1 }, { needs: 'lattices' })
    expect([htk.utterances.length, htk.frames, kaldi.utterances.length, kaldi.skipped.length]).toEqual([
      818, 219_764, 100, 718,
    ])
    expect(open(kaldiFiles).priors()).toEqual(htk.priors())
    for (const { key, frames } of kaldi.utterances) {
      const [ours, theirs] = [htk, kaldi].map((corpus) => corpus.load(key))
      const starts = ({ segments }) => segments.phones.map(({ firstFrame }) => firstFrame)
      expect(theirs.reference).toEqual(ours.reference)
      expect(starts(theirs)).toEqual(starts(ours))
      for (const { lattice, referenceUnits } of [ours, theirs])
        expect([lattice.frames, referenceUnits.length]).toEqual([frames, frames])
    }
  })
})
