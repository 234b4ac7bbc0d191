import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { latticework, latticeworkJson } from '../support/cli.ts'
import { canEmulateGpu, emulatedGpu, requireEmulatedGpu } from '../support/emulated-gpu.ts'
import { writeLatticeCorpus } from '../support/lattice-corpus.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const bench = ['bench', 'ctc', '--batch', 2, '--frames', 9, '--classes', 3, '--labels', 9]
const withEnv = (...variables) => ({ env: Object.assign({}, process.env, ...variables) })
const emptyCache = () => ({ XDG_CACHE_HOME: newFolder() })

function trainCommand() {
  const { settings } = writeLatticeCorpus(newFolder(), { utterances: 2 })
  const sets = [...settings, 'epochs=1', 'model.width=8'].flatMap((setting) => ['--set', setting])
  return ['train', 'htk-mmi', '--out', path.join(newFolder(), 'run'), ...sets]
}

describe('with no GPU', () => {
  const hidden = withEnv({ CUDA_VISIBLE_DEVICES: '' })

  it('doctor checks every instruction set', () => {
    const report = latticeworkJson(['doctor'], hidden)
    expect(report).toMatchObject({ passed: true, gpu: { found: false }, auto: { kind: 'cpu' } })
    expect(report.backends.map(({ backend }) => backend)).toEqual(report.cpu.instructionSets)
    expect(latticework(['doctor'], hidden).stdout).toMatch(/^GPU: none\. /m)
  })

  it('asking for cuda fails with a sentence', () => {
    for (const command of [['doctor'], bench, trainCommand()]) {
      const { status, stdout, stderr } = latticework([...command, '--device', 'cuda'], hidden)
      expect({ status, stdout }).toEqual({ status: 1, stdout: '' })
      expect(stderr).toMatch(/^[^\n]*(CUDA|NVIDIA)[^\n]*\.\n$/)
    }
  })

  it('bench times targets that have a path, even with no frame to spare', () => {
    const { seconds, loss, device } = latticeworkJson(bench, hidden)
    expect(seconds).toBeGreaterThan(0)
    expect(loss).toBeGreaterThan(0)
    expect(device).toMatch(/^CPU/)
    const refused = latticework(['bench', 'ctc', '--frames', 5, '--labels', 6], hidden)
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('6 labels need 6 frames') })
    expect(latticework(['bench', 'ctc', '--batch', 0], hidden).status).toBe(2)
  })
})

describe.skipIf(!canEmulateGpu)('with an emulated GPU', () => {
  const faulty = { LATTICEWORK_EMULATOR_FAULTY: '1' }
  const doctor = ['doctor', '--device', 'cuda', '--json']
  beforeAll(requireEmulatedGpu)

  it('auto checks it once, and then takes it', () => {
    const cache = emptyCache()
    const result = latticeworkJson(bench, withEnv(emulatedGpu, cache))
    expect(result.device).toBe('Emulated GPU (CUDA, without cuBLAS)')
    expect(result.loss).toBeCloseTo(latticeworkJson([...bench, '--device', 'cpu']).loss, 4)
    // A second check would fail.
    expect(latticeworkJson(bench, withEnv(emulatedGpu, cache, faulty)).device).toBe(result.device)
  })

  it('auto passes over one that is wrong and says so, until doctor finds it well', () => {
    const cache = emptyCache()
    const note = /^Using the CPU\. Emulated GPU gave wrong results in /m
    expect(latticework(bench, withEnv(emulatedGpu, cache, faulty))).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('on CPU'),
      stderr: expect.stringMatching(note),
    })
    expect(latticework(trainCommand(), withEnv(emulatedGpu, cache)).stderr).toMatch(note)
    expect(JSON.parse(latticework(doctor, withEnv(emulatedGpu, cache)).stdout).passed).toBe(true)
    expect(latticeworkJson(bench, withEnv(emulatedGpu, cache)).device).toMatch(/CUDA/)
  })

  it('doctor fails every kernel of one that skips work', () => {
    const { status, stdout } = latticework(doctor, withEnv(emulatedGpu, emptyCache(), faulty))
    const passed = JSON.parse(stdout).backends[0].checks.filter((check) => check.passed)
    expect(status).toBe(1)
    // Copies run no kernel.
    expect(passed.map(({ kernel }) => kernel)).toEqual(['pinned upload', 'pinned upload'])
  })

  it('auto does not remember a GPU that was only full', () => {
    const cache = emptyCache()
    const { stderr } = latticework(bench, withEnv(emulatedGpu, cache, { LATTICEWORK_EMULATOR_MIB: '0' }))
    expect(stderr).toMatch(/^Using the CPU\. Emulated GPU could not be checked\. Out of GPU memory/)
    expect(fs.readdirSync(cache.XDG_CACHE_HOME)).toEqual([])
  })

  it('auto passes over a GPU that once passed and has since been filled', () => {
    const cache = emptyCache()
    expect(latticeworkJson(bench, withEnv(emulatedGpu, cache)).device).toMatch(/CUDA/)
    expect(
      latticework(bench, withEnv(emulatedGpu, cache, { LATTICEWORK_EMULATOR_MIB: '100' })),
    ).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('on CPU'),
      stderr: expect.stringMatching(/^Using the CPU\. Emulated GPU is busy\. Out of GPU memory/),
    })
  })

  it('takes cuBLAS unless told otherwise, and refuses a file that is not it', () => {
    const run = (variables) => latticework([...bench, '--device', 'cuda'], withEnv(emulatedGpu, variables))
    expect(run({ LATTICEWORK_CUBLAS: '' }).stdout).toContain('(CUDA, cuBLAS)')
    expect(run({ LATTICEWORK_CUBLAS: '', LATTICEWORK_TF32: '1' }).stdout).toContain('cuBLAS with TF32')
    expect(run({ LATTICEWORK_CUBLAS: 'nothing.so' })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('nothing.so'),
    })
  })
})
