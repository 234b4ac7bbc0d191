// Other toolkits' values for each criterion, checked through the command line.
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { readNpy } from '../../electron/engine/formats/npy.ts'
import { latticeworkJson } from './cli.ts'
import { hasReferenceData, referenceFile } from './reference-data.ts'

export const readJson = (...parts) => JSON.parse(fs.readFileSync(referenceFile('golden', ...parts), 'utf8'))

/** Without the data there is one case, to be reported as skipped. */
export function goldenCases(kind) {
  if (!hasReferenceData) return [`${kind} cases`]
  return fs
    .readdirSync(referenceFile('golden', kind), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
}

export function expectClose(actual, expected, tolerance) {
  expect(actual.length).toBe(expected.length)
  let largest = 0
  for (let index = 0; index < expected.length; index++)
    largest = Math.max(largest, Math.abs(actual[index] - expected[index]))
  expect(largest).toBeLessThanOrEqual(tolerance)
}

const arrayOf = (folder, key, kind) => readNpy(path.join(folder, `${key}.${kind}.npy`)).data

function logProbOfPath({ shape: [, classes], data }, classOfFrame) {
  return classOfFrame.reduce((sum, chosen, frame) => {
    const row = data.subarray(frame * classes, (frame + 1) * classes)
    const largest = row.reduce((a, b) => Math.max(a, b))
    return (
      sum +
      row[chosen] -
      largest -
      Math.log(row.reduce((total, logit) => total + Math.exp(logit - largest), 0))
    )
  }, 0)
}

/** `run` gives the command line's extra arguments and environment, so that any back end can be put through the cases. */
export function describeGoldenCriteria(title, newFolder, run = {}) {
  const score = (args) => {
    const out = newFolder()
    return {
      out,
      ...latticeworkJson(['score', ...args, '--out', out, ...(run.args ?? [])], {
        env: { ...process.env, ...run.env },
      }),
    }
  }

  describe.skipIf(!hasReferenceData)(title, () => {
    it.each(goldenCases('ctc'))('CTC equals PyTorch and CNTK: %s', (name) => {
      const file = (part) => referenceFile('golden/ctc', name, part)
      const { blank, delayConstraint, labels, starts, loss, pathLogProb } = readJson('ctc', name, 'case.json')
      const delay = delayConstraint >= 0 ? ['--delay', delayConstraint, '--starts', starts.join(' ')] : []
      const {
        out,
        utterances: [result],
      } = score([
        'ctc',
        '--scores',
        file('logits.npy'),
        '--labels',
        labels.join(' '),
        '--blank',
        blank,
        ...delay,
      ])
      expectClose(arrayOf(out, 'logits', 'gamma'), readNpy(file('posterior.npy')).data, 1e-6)
      expect(result.status).toBe(loss === null ? 'skipped' : 'scored')
      if (loss === null) return
      const tolerance = 1e-9 * Math.max(1, loss)
      expectClose([result.loss], [loss], tolerance)
      const best = arrayOf(out, 'logits', 'path')
      expect([...best].filter((label, frame) => label !== blank && label !== best[frame - 1])).toEqual(labels)
      if (pathLogProb !== undefined)
        expectClose([logProbOfPath(readNpy(file('logits.npy')), best)], [pathLogProb], tolerance)
    })

    it.each(goldenCases('lattice'))('lattice criteria equal CNTK: %s', (name) => {
      const file = (part) => referenceFile('golden/lattice', name, part)
      const forms = ['den.lats.toc', 'lat', 'den.v1.lats.toc'].filter((form) => fs.existsSync(file(form)))
      readJson('lattice', name, 'expected.json').forEach(({ params, utterances: expected }, runIndex) => {
        for (const form of runIndex === 0 ? forms : [forms[runIndex % forms.length]]) {
          const { out, utterances } = score([
            ...[
              'lattice',
              '--scores',
              file('loglik.scp'),
              '--lattices',
              file(form),
              '--reference',
              file('ref.mlf'),
            ],
            ...[
              '--states',
              file('state.list'),
              '--tying',
              file('model.overalltying'),
              '--transitions',
              file('model.transprob'),
            ],
            ...['--amf', params.amf, '--lmf', params.lmf, '--wp', params.wp, '--boost', params.bMMIfactor],
            ...(params.sMBRmode ? ['--smbr'] : []),
            ...(params.doreferencealign ? ['--realign'] : []),
          ])
          expect(utterances.map(({ key, frames }) => [key, frames])).toEqual(
            expected.map(({ key, frames }) => [key, frames]),
          )
          expected.forEach(({ key, frames, dengamma, objective, gamma, refAlignment }, index) => {
            expectClose([utterances[index].dengamma], [dengamma], 5e-5)
            expectClose(
              [utterances[index].objective],
              [params.sMBRmode ? dengamma * frames : objective],
              5e-5 * frames,
            )
            expectClose(arrayOf(out, key, 'gamma'), readNpy(file(gamma)).data, 2e-4)
            if (refAlignment) expect([...arrayOf(out, key, 'path')]).toEqual(refAlignment)
          })
        }
      })
    })

    it.each([
      ['MMI', [], 'logTotal', 'totalLogLik', 3e-4, 'mmiDenPosteriors', 1e-5],
      ['boosted MMI', ['--boost', 0.1], 'logTotal', 'boostedTotalLogLik', 3e-4, 'boostedDenPosteriors', 1e-5],
      ['sMBR', ['--smbr'], 'dengamma', 'expectedFrameAccuracy', 4e-6, 'smbrSignal', 2e-4],
    ])('%s equals Kaldi', (_, flags, ours, theirs, tolerance, gamma, gammaTolerance) => {
      const file = (part) => referenceFile('golden/kaldi', part)
      const expected = readJson('kaldi', 'expected.json').utterances
      const inputs = [
        '--scores',
        file('loglik.ark'),
        '--lattices',
        file('lat.ark'),
        '--reference',
        file('ali.ark'),
      ]
      const { out, utterances } = score([
        'lattice',
        ...inputs,
        '--kaldi-model',
        file('trans.mdl'),
        '--silence-phones',
        1,
        ...flags,
      ])
      expect(utterances.map(({ key }) => key).sort()).toEqual(Object.keys(expected).sort())
      for (const result of utterances) {
        expectClose([result[ours]], [expected[result.key][theirs]], tolerance)
        expectClose(
          arrayOf(out, result.key, 'gamma'),
          readNpy(file(expected[result.key][gamma])).data,
          gammaTolerance,
        )
      }
    })
  })
}
