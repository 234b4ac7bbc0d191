import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { inspected } from '../../electron/engine/diagnosis/inspection/testing/inspected.ts'
import { readNpy, writeNpy } from '../../electron/engine/formats/npy.ts'
import { latticework, latticeworkJson } from '../support/cli.ts'
import { scratchFolders } from '../support/scratch.ts'

const folder = scratchFolders()()
function write(name, text) {
  fs.writeFileSync(path.join(folder, name), text)
  return path.join(folder, name)
}

describe('latticework score ctc', () => {
  it('scores an archive against transcripts, skips what it must, and leaves a folder that can be inspected', async () => {
    const rows = '0 0 0\n 0 0 0 ]\n'
    const scores = write(
      'scores.ark',
      ['../up', 'short', 'unsaid'].map((key) => `${key} [\n ${rows}`).join(''),
    )
    const out = path.join(folder, 'out')
    const { utterances } = latticeworkJson([
      'score',
      'ctc',
      '--scores',
      scores,
      '--text',
      write('text', '../up a\nshort b b\n'),
      '--tokens',
      write('tokens', '<blk>\na\nb\n'),
      '--out',
      out,
    ])
    expect(utterances).toEqual([
      {
        key: '../up',
        frames: 2,
        status: 'scored',
        loss: expect.closeTo(Math.log(3), 12),
        objective: expect.closeTo(-Math.log(3), 12),
      },
      {
        key: 'short',
        frames: 2,
        status: 'skipped',
        reason: expect.stringContaining('needs 3 frames, has 2'),
      },
      { key: 'unsaid', frames: 2, status: 'skipped', reason: 'has no transcript' },
    ])
    const gammaFile = fs.readdirSync(out).find((name) => name.endsWith('up.gamma.npy'))
    const gamma = Float32Array.of(1 / 3, 2 / 3, 0, 1 / 3, 2 / 3, 0)
    expect(readNpy(path.join(out, gammaFile)).data).toEqual(gamma)
    const { maps, transcript } = await inspected({ folder: out, stage: 'scores', key: '../up' })
    expect(maps.occupancy.values).toEqual(Float32Array.of(1 / 3, 2 / 3, 1 / 3, 2 / 3))
    expect(transcript.corpus).toEqual(['a'])
  })

  it('divides by label priors, and the folder that it leaves remembers them', async () => {
    const out = path.join(folder, 'with-priors')
    const { utterances } = latticeworkJson([
      ...[
        'score',
        'ctc',
        '--scores',
        write('even.ark', 'u [\n 0 0\n 0 0 ]\n'),
        '--labels',
        '0',
        '--out',
        out,
      ],
      ...['--priors', write('counts', '1\n3\n'), '--prior-scale', '0.5'],
    ])
    // Of two frames, one or both are the label.
    const [label, blank] = [0.5 / Math.sqrt(1 / 4), 0.5 / Math.sqrt(3 / 4)]
    const objective = expect.closeTo(Math.log(label * label + 2 * label * blank), 12)
    expect(utterances).toMatchObject([{ objective }])
    expect((await inspected({ folder: out, stage: 'scores', key: 'u' })).outcome).toMatchObject({ objective })
  })

  it.each([
    [[0, NaN, 0], ['--labels', '0'], 1, /logits\.npy: .*NaN/],
    [[0, 0, 0], ['--labels', '2'], 1, /the blank/],
    [[0, 0, 0], ['--labels', '0', '--prior-scale', '0.3'], 2, /needs --priors/],
    [[0, 0, 0], ['--labels', '0', '--priors', write('two', '1 1')], 1, /2 numbers, but there are 3 classes/],
    [[0, 0, 0], [], 2, /give the target/],
  ])('refuses logits %j with %j', (logits, flags, status, message) => {
    const file = path.join(folder, 'logits.npy')
    writeNpy(file, { shape: [1, 3], data: Float32Array.from(logits) })
    expect(latticework(['score', 'ctc', '--scores', file, ...flags])).toMatchObject({
      status,
      stderr: expect.stringMatching(message),
    })
  })
})
