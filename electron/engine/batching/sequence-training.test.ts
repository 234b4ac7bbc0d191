import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { openReader } from './open-reader.ts'
import { open, readEpoch, writeCorpus, writeFeatures, writeLines } from '../corpus/testing/corpus-files.ts'

const newFolder = scratchFolders()
const reasons = (skipped) => Object.fromEntries(skipped.map(({ key, reason }) => [key, reason]))

describe('CTC targets', () => {
  function fromText(lines, { lengths = lines.map(() => 20), files = {}, keys = {}, ...request } = {}) {
    const folder = newFolder()
    const written = Object.entries({ transcripts: lines, ...files }).map(([key, text]) => [
      key,
      writeLines(folder, key, text),
    ])
    const corpus = { features: writeFeatures(folder, lengths), ...Object.fromEntries(written), ...keys }
    return open(corpus, {}, { needs: 'ctc-transcripts', ...request })
  }
  const spelt = (corpus, key) =>
    Array.from(corpus.load(key).target.labels, (id) => corpus.labelStreams[0].classNames[id])

  test('characters, with a separator between words and an extra blank', () => {
    const corpus = fromText(['u0 ba e\u0301𠮷', 'u1'])
    expect(corpus.labelStreams[0]).toMatchObject({
      classNames: ['a', 'b', '|', 'é', '𠮷', '<blank>'],
      ctc: { blank: 5, separator: 2, unit: 'characters' },
    })
    expect(corpus.load('u0').target).toEqual({
      labels: Int32Array.of(1, 0, 2, 3, 4),
      wordOfLabel: Int32Array.of(0, 0, -1, 1, 1),
    })
    expect(spelt(corpus, 'u1')).toEqual([])
  })

  test('phones from the first pronunciation, whatever the case', () => {
    const corpus = fromText(['u0 The a', 'u1 the cat'], {
      lengths: [9, 9, 9],
      files: { lexicon: ['THE dh ah', 'THE dh iy', 'A ey'] },
    })
    expect(spelt(corpus, 'u0')).toEqual(['dh', 'ah', 'ey'])
    expect(corpus.load('u1').words[0]).toBe('THE')
    expect(reasons(corpus.skipped)).toEqual({ u2: 'has no transcript' })
  })

  test('a token list gives words or characters, and may name its blank and separator', () => {
    expect(spelt(fromText(['u0 yes no'], { files: { tokens: ['no', 'yes'] } }), 'u0')).toEqual(['yes', 'no'])
    const corpus = fromText(['u0 AB A'], { files: { tokens: ['<blk>', 'a', 'b', '<space>'] } })
    expect(spelt(corpus, 'u0')).toEqual(['a', 'b', '<space>', 'a'])
    expect(corpus.labelStreams[0]).toMatchObject({ count: 4, ctc: { blank: 0 } })
    expect(spelt(fromText(['u0 ab c'], { keys: { targetUnit: 'words', wordSeparator: '#' } }), 'u0')).toEqual(
      ['ab', '#', 'c'],
    )
  })

  test('the blank may be any class', () => {
    expect(fromText(['u0 ab'], { blank: 0 }).labelStreams[0].classNames).toEqual(['<blank>', 'a', 'b', '|'])
    expect(() => fromText(['u0 ab'], { blank: 9 })).toThrow('Choose 0 to 3')
    expect(
      reasons(fromText(['u0 a', 'u1 b'], { blank: 0, files: { tokens: ['a', 'b'] } }).skipped).u0,
    ).toContain('has "a", which is not among the tokens')
  })

  test('a target must fit, counting repeats, after subsampling', () => {
    expect(reasons(fromText(['u0 aa', 'u1 aa'], { lengths: [2, 3] }).skipped)).toEqual({
      u0: expect.stringContaining('needs 3 frames, has 2'),
    })
    expect(reasons(fromText(['u0 aa', 'u1 aa'], { lengths: [8, 9], subsampling: 4 }).skipped)).toEqual({
      u0: expect.stringContaining('needs 3 frames, has 2 after 4x subsampling'),
    })
  })

  test('a target may have 200,000 labels', () => {
    expect(
      fromText([`u0 ${'ab'.repeat(100_000)}`], { lengths: [200_000] }).load('u0').target.labels,
    ).toHaveLength(200_000)
  })

  test('from frame labels, every line is a label, even beside an equal one', async () => {
    const folder = newFolder()
    const labels = writeLines(folder, 'twice', ['#!MLF!#', '"u0.lab"', '0 2 s1', '2 3 s1', '3 6 s4', '.'])
    const corpus = open({ ...writeCorpus(folder, [6]), labels }, {}, { needs: 'ctc-frame-labels' })
    expect(corpus.labelStreams[0]).toMatchObject({ count: 6, ctc: { blank: 5 } })
    expect([...corpus.priors()]).toEqual([1e-6, 2 / 6, 1e-6, 1e-6, 1 / 6, 3 / 6])
    const reader = openReader(corpus, { worker: false })
    const { minibatches } = await readEpoch(reader, { mode: 'utterances' })
    expect(minibatches[0].utterances[0].target).toEqual({ labels: [1, 1, 4], starts: [0, 2, 3] })
    await expect(readEpoch(reader, { mode: 'truncated' })).rejects.toThrow('need whole utterances')
  })
})

describe('lattices', () => {
  const slf = (seconds) => [
    'N=2 L=1',
    'I=0 t=0',
    `I=1 t=${seconds} W=A`,
    `J=0 S=0 E=1 a=0 l=-1 d=:b,${seconds}:`,
  ]

  function latticeFiles() {
    const folder = newFolder()
    const lattices = path.join(folder, 'lat')
    fs.mkdirSync(lattices)
    writeLines(lattices, 'u0.lat', slf(0.04))
    writeLines(lattices, 'u1.lat', slf(0.05))
    writeLines(lattices, 'u2.lat', slf(0.04).slice(0, 2))
    const entries = [0, 1, 2, 3].flatMap((u) => [`"u${u}.lab"`, '0 1 s1 0 b', '1 4 s0 0 a', '.'])
    return {
      ...writeCorpus(folder, [4, 4, 4, 4]),
      labels: writeLines(folder, 'marked', ['#!MLF!#', ...entries]),
      tying: writeLines(folder, 'tying', ['a T s0', 'b T s1']),
      transitions: writeLines(folder, 'transitions', ['T 1 1 0 0.5 0.5']),
      lattices,
    }
  }

  test.each([false, true])(
    'come with their references; bad ones skip their utterance (worker: %s)',
    async (worker) => {
      const corpus = open(latticeFiles(), {}, { needs: 'lattices' })
      expect(corpus.hmm).toMatchObject({ convention: 'cntk', unitNames: ['a', 'b'], senoneCount: 5 })
      const reader = openReader(corpus, { worker })
      const [minibatch] = (await readEpoch(reader, { mode: 'utterances' })).minibatches
      await reader.close()
      expect(minibatch.utterances).toMatchObject([
        {
          key: 'u0',
          reference: [1, 0, 0, 0],
          referenceUnits: [1, 0, 0, 0],
          referencePhones: [1, 0, 1, 0, 1, 3],
          lattice: { frames: 4, segments: [1, 0, 4] },
        },
      ])
      expect(reasons([...corpus.skipped, ...minibatch.skipped])).toEqual({
        u1: 'has 4 frames but a lattice of 5',
        u2: expect.stringMatching(/unusable lattice.*u2.lat/),
        u3: 'has no lattice',
      })
    },
  )

  test('a stage that does not need them loses no utterance', () => {
    expect(open(latticeFiles()).skipped).toEqual([])
  })

  test('are kept with their chunk; one that vanishes before it is read is an error', async () => {
    const files = latticeFiles()
    const corpus = open(files, {}, { needs: 'lattices' })
    const reader = openReader(corpus, { worker: false })
    const before = await readEpoch(reader, { mode: 'utterances' })
    fs.rmSync(files.lattices, { recursive: true })
    expect(await readEpoch(reader, { mode: 'utterances' })).toEqual(before)
    await expect(readEpoch(openReader(corpus, { worker: false }), { mode: 'utterances' })).rejects.toThrow(
      'no such file',
    )
  })
})
