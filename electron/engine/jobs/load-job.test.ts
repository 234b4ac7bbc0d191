import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, it, vi } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { loadJob, resolveJob } from './load-job.ts'

const newFolder = scratchFolders()
const plain =
  'corpus:\n  features: a.scp\n  labels: a.mlf\nstages:\n  - name: ce\n    criterion: { kind: cross-entropy }\n'
const mmiFiles = ['features', 'labels', 'states', 'tying', 'transitions', 'lattices'].map(
  (key) => `${key}=my #1 ${key}`,
)

function jobFile(content) {
  const file = path.join(newFolder(), 'job.yaml')
  fs.writeFileSync(file, content)
  return file
}

describe('loading a job', () => {
  it('lays settings over a recipe', () => {
    const job = loadJob('htk-mmi', [
      ...mmiFiles,
      'epochs=2',
      'seed=7',
      'stages.mmi.criterion.amf=10',
      'stages.0.optimizer.rate=0.1*2:1e-3',
      'features={ bins: 40 }',
    ])
    expect(job).toMatchObject({
      seed: 7,
      features: { bins: 40 },
      corpus: { features: path.resolve('my #1 features') },
    })
    expect(job.stages).toMatchObject([
      { epochs: 2, optimizer: { rate: [0.1, 0.1, 0.001] } },
      { epochs: 2, criterion: { amf: 10, lmf: 14 } },
    ])
  })

  it('keeps a path that looks like a number as typed', () => {
    expect(loadJob('htk-mmi', [...mmiFiles, 'lattices=007']).corpus.lattices).toBe(path.resolve('007'))
  })

  it('starts a file’s paths at its own folder, and a setting’s at the working folder', () => {
    const file = jobFile(plain.replace('a.scp', 'LICENSE\n  mean: README.md\n  priors: .../README.md'))
    const beside = (name) => path.join(path.dirname(file), name)
    fs.writeFileSync(beside('LICENSE'), '')
    expect(loadJob(file, ['states=LICENSE']).corpus).toEqual({
      features: beside('LICENSE'),
      labels: beside('a.mlf'),
      mean: path.resolve('README.md'),
      priors: beside('README.md'),
      states: path.resolve('LICENSE'),
    })
  })

  it('asks for what a recipe needs, and names a decimal comma', () => {
    expect(() => loadJob('ctc')).toThrow(/^corpus\.train: .*--set train=PATH$/)
    expect(() => loadJob('hybrid')).toThrow(/^corpus\.train: .*\ncorpus\.lexicon: .*$/)
    expect(() => loadJob('demo', ['stages.0.optimizer.rate=0,001'])).toThrow(/"0,001".*with a point/)
  })

  it('reads a job as Windows editors save it', () => {
    const utf16 = Buffer.from(`\ufeff${plain.replaceAll('\n', '\r\n')}`, 'utf16le')
    const { stages } = loadJob(jobFile(plain))
    expect(loadJob(jobFile(utf16))).toMatchObject({
      stages,
      corpus: { labels: expect.stringMatching(/a\.mlf$/) },
    })
  })

  const laughs = `a0: &a0 [x, x]\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n')}`
  it.each([
    [
      'an unknown key',
      `${plain}    epocs: 3\n`,
      /job\.yaml:7: stages\.0\.epocs: Unknown key "epocs"\. Did you mean "epochs"\?/,
    ],
    ['a number in quotes', `${plain}    epochs: '3'\n`, /epochs: Expected a number, but found the text "3"/],
    ['a key with no value', `name:\n${plain}`, /job\.yaml:1: name: This is empty/],
    ['a wrong value', `${plain}    epochs: -1\n`, /job\.yaml:7: stages\.0\.epochs/],
    [
      'a criterion without its files',
      plain.replace('cross-entropy', 'mmi'),
      /corpus\.lattices: MMI needs this/,
    ],
    ['a newer format', `version: 2\n${plain}`, /needs a newer Latticework/],
    ['broken YAML', 'corpus: [\n', /job\.yaml:\d+: .*Mend the YAML/],
    ['aliases that multiply', laughs, /too many aliases/],
    ['deep nesting', '['.repeat(20_000) + ']'.repeat(20_000), /job\.yaml/],
  ])('refuses %s', (_, content, message) => {
    expect(() => loadJob(jobFile(content))).toThrow(message)
  })

  it.each([
    [['latices=x'], /Did you mean "lattices"\?/],
    [['stages.smbr.epochs=1'], /Choose from: cross-entropy, mmi/],
    [['model.__proto__.x=1'], /no key of a job/],
    [['features=x', 'labels=y'], /--set lattices=PATH/],
  ])('refuses the settings %j', (settings, message) => {
    expect(() => loadJob('htk-mmi', settings)).toThrow(message)
  })
})

it('refuses a template that was left unfilled, with no warning from Node', () => {
  const warn = vi.spyOn(process, 'emitWarning')
  expect(() => loadJob(jobFile('corpus:\n  train: {{data}}\n'))).toThrow(/job\.yaml:2: corpus\.train/)
  expect(() => loadJob('ctc', ['train={{data}}'])).toThrow(/corpus\.train/)
  expect(warn).not.toHaveBeenCalled()
  warn.mockRestore()
})

it('sets a key inside a section or list that the job leaves to its default', () => {
  const stages = ['a', 'b'].map((name) => ({ name, criterion: { kind: 'cross-entropy' } }))
  const job = resolveJob({ corpus: { features: 'f', labels: 'l' }, stages }, [
    ...['stages.a.optimizer.rate=0.01', 'stages.*.minibatch.frames=99', 'features.speeds.0=0.9'],
    ...[
      'stages.b.optimizer.momentum=0.5',
      'stages.b.optimizer.kind=sgd',
      'model.layers=7',
      'stages.b.model.width=8',
    ],
  ])
  expect(job).toMatchObject({
    features: { speeds: [0.9] },
    model: { kind: 'dnn', layers: 7, width: 512 },
    stages: [
      { optimizer: { kind: 'adam', rate: [0.01] }, minibatch: { mode: 'utterances', frames: [99] } },
      { optimizer: { kind: 'sgd', momentum: [0.5] }, model: { kind: 'dnn', layers: 7, width: 8 } },
    ],
  })
})
