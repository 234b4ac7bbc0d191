import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { parse } from 'yaml'
import { readCntkConfig } from '../../electron/engine/formats/cntk/config.ts'
import { readStatistics } from '../../electron/engine/formats/cntk/statistics.ts'
import { textLabelSequences } from '../../electron/engine/formats/cntk/text-labels.ts'
import {
  encodeHtkFeatures,
  readHtkFeatures,
  readHtkHeader,
} from '../../electron/engine/formats/htk/features.ts'
import { classOfSegment, frameClasses, readMlf } from '../../electron/engine/formats/htk/mlf.ts'
import { readSlf } from '../../electron/engine/formats/htk/slf.ts'
import { inspectFile } from '../../electron/engine/formats/inspect.ts'
import { readLabelList } from '../../electron/engine/formats/label-list.ts'
import { readNpy } from '../../electron/engine/formats/npy.ts'
import { readScp } from '../../electron/engine/formats/scp.ts'
import { Job } from '../../electron/engine/schema/job/job.ts'
import { latticework, latticeworkJson } from '../support/cli.ts'
import { hasReferenceData, referenceFile } from '../support/reference-data.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const golden = (name) => referenceFile('golden/htk', name)
const expected = () => JSON.parse(fs.readFileSync(golden('expected.json'), 'utf8'))
const sha256 = (values) => createHash('sha256').update(values).digest('hex')
const sum = (values) => values.reduce((total, value) => total + value, 0)

function eachCase(group, check) {
  const cases = Object.entries(expected()[group])
  expect(cases.length).toBeGreaterThan(0)
  for (const [name, want] of cases) check(golden(name), want, name)
}

describe.skipIf(!hasReferenceData)('HTK and CNTK files from other tools', () => {
  it('decodes every feature file bit for bit', () => {
    eachCase('features', (file, want, name) => {
      const { kind, kindCode, byteOrder, compressed, frames, dim } = want
      expect(readHtkHeader(file), name).toMatchObject({
        kind,
        kindCode,
        byteOrder,
        compressed,
        frames,
        dim,
        period: want.samplePeriod,
      })
      expect(sha256(readHtkFeatures(file).data), name).toBe(want.sha256)
      expect(inspectFile(file), name).toMatchObject({
        format: 'htk',
        frames,
        dim,
        checksum: want.checksum === null ? undefined : 'right',
      })
    })
  })

  it('writes every uncompressed feature file back byte for byte', () => {
    eachCase('features', (file, want, name) => {
      if (want.compressed) return
      expect(
        encodeHtkFeatures(readHtkFeatures(file), readHtkHeader(file)).equals(fs.readFileSync(file)),
        name,
      ).toBe(true)
    })
  })

  it('parses lists as CNTK does', () => {
    eachCase('scp', (file, want) => {
      const entries = readScp(file).entries.map(({ key, writtenPath, rows }) => ({
        key,
        path: writtenPath,
        first: rows.first,
        frames: rows.last - rows.first + 1,
      }))
      expect([entries[0], entries.at(-1)]).toEqual([want.firstEntry, want.lastEntry])
      expect(inspectFile(file)).toMatchObject({
        format: 'htk-scp',
        utterances: want.entries,
        frames: want.frames,
      })
    })
  })

  it('gives every frame of an MLF the class that CNTK gives it', () => {
    eachCase('mlf', (file, want) => {
      const labels = want.labelList ? readLabelList(golden(want.labelList)) : undefined
      const entries = readMlf(file)
      const first = entries[0].segments
        .slice(0, 5)
        .map((s) => [s.start, s.end - s.start, classOfSegment(entries[0], s, labels)])
      expect([entries[0].key, entries.at(-1).key, first]).toEqual([
        want.firstKey,
        want.lastKey,
        want.firstSegments,
      ])
      expect(sha256(Int32Array.from(entries.flatMap((entry) => [...frameClasses(entry, labels)])))).toBe(
        want.sha256,
      )
      const { utterances, segments, frames } = want
      expect(inspectFile(file)).toMatchObject({ format: 'mlf', utterances, segments, frames })
    })
  })

  it('reads label lists and statistics', () => {
    eachCase('labelLists', (file, want) => {
      const { names } = readLabelList(file)
      expect([names[0], names.at(-1)]).toEqual([want.first, want.last])
      expect(inspectFile(file)).toMatchObject({ format: 'label-list', labels: want.count })
    })
    eachCase('vectors', (file, want) => {
      const values = readStatistics(file)
      expect([values[0], values.at(-1)]).toEqual([want.first, want.last])
      expect(sum(values)).toBeCloseTo(want.sum, 7)
      expect(inspectFile(file)).toMatchObject({ format: 'numbers', values: want.count })
    })
  })

  it('finds the MLF’s labels and boundaries in their text form', () => {
    eachCase('ctcLabels', (file, { sequences, frames, boundaries }) => {
      expect(inspectFile(file)).toMatchObject({
        format: 'cntk-text-labels',
        utterances: sequences,
        frames,
        boundaries,
      })
      const labels = readLabelList(golden('an4/state.list'))
      const entries = new Map(readMlf(golden('an4/glob_0000.cut.mlf')).map((entry) => [entry.key, entry]))
      const list = readScp(golden('an4/glob_0000.scp')).entries
      for (const sequence of textLabelSequences(file)) {
        const entry = entries.get(list[Number(sequence.key)].key)
        expect(sequence.classes).toEqual(frameClasses(entry, labels))
        expect([...sequence.boundaries]).toEqual(entry.segments.map(({ start }) => start))
      }
    })
  })

  it('orders a Sphinx lattice, and changes its log base', () => {
    eachCase('slf', (file, want) => {
      const { nodeFrames, arcFrom, arcTo, arcAcoustic, arcLm } = readSlf(file)
      const paths = Array.from(nodeFrames, (_, node) => Number(node === 0))
      arcFrom.forEach((from, arc) => (paths[arcTo[arc]] += paths[from]))
      expect([paths.at(-1), nodeFrames.at(-1)]).toEqual([want.paths, Math.round(100 * want.endTime)])
      const scale = Math.log(Number(want.header.base))
      expect(sum(arcAcoustic) / scale / want.sumA).toBeCloseTo(1, 6)
      expect(sum(arcLm) / scale / want.sumL).toBeCloseTo(1, 6)
      expect(latticeworkJson(['inspect', file])).toMatchObject({
        format: 'slf',
        nodes: want.nodes,
        arcs: want.links,
      })
    })
  })

  it('stacks context as CNTK’s reader does', () => {
    const { splice } = expected()
    const out = path.join(newFolder(), 'spliced.npy')
    latticeworkJson(['convert', golden(splice.scp), out, '--context', 5])
    expect(readNpy(out)).toEqual(readNpy(golden(splice.features)))
  })

  it('sees in each config what CNTK’s parser sees', () => {
    eachCase('configs', (file, { overrides, commands }) => {
      const config = readCntkConfig(file, overrides)
      for (const [command, values] of Object.entries(commands)) {
        const action = config.own(command).block()
        for (const [key, want] of Object.entries(values)) {
          const [head, ...names] = key.split('.')
          const outer = action.find({ effective: 'reader', schedule: 'SGD' }[head] ?? head)
          const item = names.reduce((parent, name) => parent.block().find(name), outer)
          const found =
            head === 'schedule'
              ? want.map((_, epoch) => item.schedule()[epoch] ?? item.schedule().at(-1))
              : item.text()
          expect(found, `${command} ${key}`).toEqual(want)
        }
      }
    })
  })

  it('imports each config that trains, with its schedules', () => {
    eachCase('configs', (file, { overrides, commands }) => {
      const out = path.join(newFolder(), 'job.yaml')
      const { status, stderr } = latticework(['import', file, ...overrides, '--out', out])
      const training = Object.entries(commands).filter(([, values]) => values['SGD.maxEpochs'])
      expect(status, stderr).toBe(training.length > 0 ? 0 : 1)
      for (const [name, values] of training) {
        const job = Job.parse(
          parse(fs.readFileSync(out, 'utf8').replaceAll('kind: untranslated', 'kind: dnn')),
        )
        const { epochs, optimizer, minibatch, criterion } = job.stages.find((stage) => stage.name === name)
        expect(epochs).toBe(Number(values['SGD.maxEpochs']))
        expect(criterion.kind).toBe(values['reader.hmms.phoneFile'] ? 'mmi' : 'cross-entropy')
        expect(job.corpus.features).toBe(path.resolve(values['reader.features.scpFile']))
        values['schedule.minibatchSize'].forEach((size, epoch) => {
          const inEpoch = (schedule) => schedule[epoch] ?? schedule.at(-1)
          const frames =
            size *
            (values['effective.truncated'] === 'true' ? values['effective.nbruttsineachrecurrentiter'] : 1)
          const want =
            values['schedule.learningRatesPerSample']?.[epoch] ??
            values['schedule.learningRatesPerMB'][epoch] / frames
          const divisor = optimizer.ratePer === 'minibatch' ? inEpoch(minibatch.frames) : 1
          expect(inEpoch(optimizer.rate) / divisor / want).toBeCloseTo(1, 12)
        })
      }
    })
  })
})
