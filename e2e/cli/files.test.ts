import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, expect, it } from 'vitest'
import { parse } from 'yaml'
import { encodeHtkFeatures, readHtkHeader } from '../../electron/engine/formats/htk/features.ts'
import { readMlf } from '../../electron/engine/formats/htk/mlf.ts'
import { readNpyMatrix } from '../../electron/engine/formats/npy.ts'
import { matrixOf, rowsOf, testFolders } from '../../electron/engine/formats/testing/files.ts'
import { configText, mlfText, slfText } from '../../electron/engine/formats/testing/samples.ts'
import { readTextGrid } from '../../electron/engine/formats/textgrid.ts'
import { Job } from '../../electron/engine/schema/job/job.ts'
import { latticework, latticeworkJson, projectRoot } from '../support/cli.ts'

const newFolder = testFolders()

/** A folder of the test's own, in which its commands run. */
function workspace() {
  const place = newFolder()
  const options = { cwd: place.folder }
  return {
    ...place,
    run: (...args) => latticeworkJson(args, options),
    attempt: (...args) => latticework(args, options),
    text: (name) => fs.readFileSync(place.at(name), 'utf8'),
  }
}

describe('convert, for matrices', () => {
  it('goes from Kaldi through HTK and back, and joins utterances in npy', () => {
    const { at, put, run } = workspace()
    put('in.txt', 'b [\n 1 2\n 3 4 ]\n../a [ 5 6 ]\n')
    expect(run('convert', 'in.txt', 'all.htk').written).toEqual(['all.htk', 'all.htk.scp'])
    run('convert', 'all.htk.scp', 'each', '--compress')
    run('convert', 'each/feats.scp', 'back.scp')
    run('convert', 'back.scp', 'joined.npy')
    expect(fs.readdirSync(at('each')).sort()).toEqual(['%2E.%2Fa.htk', 'b.htk', 'feats.scp'])
    expect(rowsOf(readNpyMatrix(at('joined.npy')))).toEqual([
      [1, 2],
      [3, 4],
      [5, 6],
    ])
    expect(run('inspect', 'back.ark')).toMatchObject({
      format: 'kaldi-matrices',
      utterances: 2,
      frames: 3,
      dim: 2,
    })
  })

  it('stacks context inside each utterance', () => {
    const { at, put, run } = workspace()
    put('in.ark', 'a [\n 1\n 2 ]\nb [ 3 ]\n')
    run('convert', 'in.ark', 'out.npy', '--context', 1)
    expect(rowsOf(readNpyMatrix(at('out.npy')))).toEqual([
      [1, 1, 2],
      [1, 2, 2],
      [3, 3, 3],
    ])
  })

  it('keeps an HTK file’s kind and period', () => {
    const { at, put, run } = workspace()
    put(
      'in',
      encodeHtkFeatures(matrixOf([[1], [2]]), {
        kindCode: 0x46,
        period: 50000,
        byteOrder: 'little',
        checksum: true,
      }),
    )
    run('convert', 'in', 'out.MFC')
    expect(readHtkHeader(at('out.MFC'))).toMatchObject({
      kind: 'MFCC_E',
      period: 50000,
      byteOrder: 'big',
      checksum: false,
    })
  })
})

describe('convert, for alignments', () => {
  it('keeps states, phones and words from MLF to TextGrid and back', () => {
    const { at, put, run } = workspace()
    put('in.mlf', mlfText)
    run('convert', 'in.mlf', 'grids/')
    const { duration, tiers } = readTextGrid(at('grids/café.TextGrid'))
    expect([duration, ...tiers.map(({ name }) => name)]).toEqual([0.05, 'words', 'phones', 'states'])
    expect(tiers[0].intervals).toEqual([
      { start: 0, end: 0.03, text: 'ÉTÉ' },
      { start: 0.03, end: 0.05, text: '</s>' },
    ])
    run('convert', 'grids', 'back.mlf')
    const essentials = (file) =>
      readMlf(at(file)).map(({ key, segments }) => [
        key,
        segments.map((s) => [s.start, s.end, s.name, s.unit, s.word]),
      ])
    expect(essentials('back.mlf')).toEqual(essentials('in.mlf'))
  })

  it('writes one tier as CTM, and fills its gaps on the way to MLF', () => {
    const { put, run, text } = workspace()
    put('in.mlf', mlfText)
    run('convert', 'in.mlf', 'out.ctm', '--tier', 'phones', '--key', 'café')
    expect(text('out.ctm')).toBe('café 1 0.00 0.03 a\ncafé 1 0.03 0.02 sil\n')
    put('in.ctm', '7 1 0.5 0.125 2\n')
    run('convert', 'in.ctm', 'out.mlf', '--pause', 'sil')
    expect(text('out.mlf')).toBe('#!MLF!#\n"7.lab"\n0 5000000 sil\n5000000 6250000 2\n.\n')
  })
})

it('converts lattices to an archive and back, and lists one that it skipped', () => {
  const { put, run } = workspace()
  put('lat/good.lat', slfText)
  put('lat/cyclic.lat', slfText.replace('S=2 E=3', 'S=3 E=1'))
  const skipped = [{ key: 'cyclic', reason: expect.stringContaining('cycle') }]
  expect(run('convert', 'lat', 'den.lats')).toMatchObject({ utterances: 1, skipped })
  run('convert', 'den.lats.toc', 'back.lat.gz')
  expect(run('inspect', 'back.lat.gz')).toMatchObject({ format: 'slf', nodes: 4, arcs: 4, frames: 6 })
})

it('imports a config, with settings from the command line', () => {
  const { at, put, run, text } = workspace()
  put('an4.cntk', configText)
  const { leftOut, missingFiles } = run(
    'import',
    'an4.cntk',
    'Data=elsewhere',
    'traceLevel=1',
    '--out',
    'jobs/an4.yaml',
  )
  expect(Job.parse(parse(text('jobs/an4.yaml'))).corpus.features).toBe(missingFiles[0])
  expect(missingFiles[0]).toBe(`${fs.realpathSync(at('.'))}/elsewhere/train.scp`)
  expect(leftOut.map(({ item }) => item)).toContain('traceLevel')
})

it.each([
  [['inspect', 'absent'], 1, /absent: no such file/],
  [['convert', 'two.mlf', 'one.TextGrid'], 1, /Name a folder, or choose one with --key/],
  [['convert', 'two.mlf', 'out.npy'], 1, /alignments convert to textgrid/],
  [['convert', 'ragged.ark', 'out.npy'], 1, /"b" has 2 values a frame, not 1/],
  [['convert', 'ragged.ark', 'ragged.scp'], 1, /ragged.ark: is one of the inputs/],
  [['convert', 'two.mlf', 'out.ctm', '--context', '2'], 2, /--context is for matrices/],
  [['import', 'two.mlf', 'DataDir', '--out', 'job.yaml'], 2, /Expected name=value/],
])('refuses %j in a sentence, and writes nothing', (args, status, message) => {
  const { folder, put, attempt } = workspace()
  put('two.mlf', mlfText)
  put('ragged.ark', 'a [ 1 ]\nb [ 1 2 ]\n')
  const result = attempt(...args)
  expect(result).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) })
  expect(result.stderr).not.toMatch(/^\s+at /m)
  expect(fs.readdirSync(folder).sort()).toEqual(['ragged.ark', 'two.mlf'])
})

it('takes --encoding, and replaces a file of the user’s only with --force and an input never', () => {
  const { put, run, attempt, text } = workspace()
  put('old.ctm', Buffer.from('u 1 0 1 \xe4\xe0\n', 'latin1'))
  put('u.mlf', 'mine')
  const convert = ['convert', 'old.ctm', 'u.mlf', '--encoding', 'windows-1251']
  expect(attempt(...convert)).toMatchObject({ status: 1, stderr: expect.stringContaining('--force') })
  expect(text('u.mlf')).toBe('mine')
  run(...convert, '--force')
  run(...convert)
  expect(text('u.mlf')).toContain('0 10000000 да')
  put('my.cntk', configText)
  expect(attempt('import', 'my.cntk', '--out', 'my.cntk', '--force').stderr).toMatch(/one of the inputs/)
  expect(text('my.cntk')).toBe(configText)
})

it('pronounce gives listed words as they are, guesses others, and names what it cannot spell', () => {
  const { put, run } = workspace()
  put('lexicon', 'tap t a p\npat p a t\nat a t\npa p a\n')
  put('words', 'TAP\napt\n__proto__\n')
  const { pronunciations, noise } = run('pronounce', '--lexicon', 'lexicon', '--words', 'words')
  expect(Object.entries(pronunciations).map(([word, [best]]) => [word, best])).toEqual([
    ['TAP', 't a p'],
    ['apt', 'a p t'],
    ['__proto__', 'spn'],
  ])
  expect(noise).toEqual(['__proto__'])
})

it.skipIf(process.platform !== 'linux')('says so when standard output is a full disk', () => {
  const full = fs.openSync('/dev/full', 'w')
  const command = ['electron/cli/latticework.js', 'inspect', 'LICENSE']
  const { status, stderr } = spawnSync(process.execPath, command, {
    cwd: projectRoot,
    stdio: ['ignore', full, 'pipe'],
  })
  fs.closeSync(full)
  expect([status, String(stderr)]).toEqual([
    1,
    expect.stringMatching(/^standard output: cannot be written: the disk is full.*\n$/),
  ])
})
