import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { openStoredRun } from '../../electron/engine/diagnosis/scores/stored-run.ts'
import { testFolders } from '../../electron/engine/formats/testing/files.ts'
import { readEpochs, readRecords } from '../../electron/engine/runs/logs.ts'
import { readStatus } from '../../electron/engine/runs/run-folder.ts'
import { python, pythonEnv, runPython } from '../support/python.ts'

const newFolder = testFolders()

/** A program with `run` open on its first argument, and `batch`, which logs utterances of 50 frames with these losses. */
const program = (body, settings = '') => `
import os, signal, sys
import numpy as np
from latticework_log import Run
def batch(epoch, step, losses, **more):
    count = len(losses)
    given = dict(frames=[50] * count, targets=[[1, 2]] * count, logits=np.full((count, 50, 3), step, "f4"))
    run.log(epoch=epoch, step=step, keys=list(losses), losses=list(losses.values()), **{**given, **more})
with Run(sys.argv[1], tokens=["<blk>", "a", "b"], blank=0, frame_seconds=0.04${settings}) as run:
${body.replace(/^/gm, '    ')}`

const brief = (run) =>
  Array.from(readRecords(run), ({ epoch, step, key, objective, reason }) => [
    epoch,
    step,
    key,
    objective ?? reason,
  ])

describe.skipIf(!python)('latticework_log.py', () => {
  it('writes a run whose records, epochs, targets and sound read back', () => {
    const { at } = newFolder()
    const body = `
batch(1, 1, {"é/u": 5, "v": float("nan")}, targets=np.array([[1, 2, -100], [2, 0, 0]]), audio=["u.wav", ("v.wav", 1, 3)])
batch(1, 2, {"w": 0, "x": 10}, frames=[2, 50], targets=np.array([1, 1, 2]), target_lengths=[2, 1])
batch(2, 3, {"é/u": 2.5}, targets=["ba"])`
    runPython(['-c', program(body), at('run')], { cwd: at('.') })
    expect(brief(at('run'))).toEqual([
      [1, 1, 'é/u', -5],
      [1, 1, 'v', 'has a loss of nan'],
      [1, 2, 'w', 'needs 3 frames, has 2'],
      [1, 2, 'x', -10],
      [2, 3, 'é/u', -2.5],
    ])
    expect(readEpochs(at('run'))).toMatchObject([
      { epoch: 1, step: 2, objective: -0.15, frames: 100, skipped: 2 },
      { epoch: 2, step: 3, objective: -0.05 },
    ])
    expect(readStatus(at('run'))).toMatchObject({ state: 'finished', step: 3 })
    const source = openStoredRun(at('run'))
    expect(source.load('é/u', { step: 1 })).toMatchObject({
      step: 1,
      words: ['ab'],
      scores: { rows: 50, cols: 3 },
      audio: { file: at('u.wav') },
    })
    expect(source.load('v')).toMatchObject({ words: ['b'], audio: { start: 1, end: 3 } })
    expect(source.load('x', { words: ['ab'] }).supervision.target.labels).toEqual(Int32Array.of(1, 2))
  })

  it('keeps the worst and a sample within the budget, over ranks that log at once', async () => {
    const { at } = newFolder()
    const body = `
print(flush=True); input()
for step in range(100):
    keys = [f"{sys.argv[2]}-{step % 50}-{index}" for index in range(8)]
    batch(1 + step // 50, 1 + step, {key: 900 if key.endswith("-7-3") else 10 + (step * 37 + index * 11) % 17 for index, key in enumerate(keys)})`
    const ranks = ['a', 'b', 'c'].map((rank) =>
      spawn(python, ['-c', program(body, ', budget_mb=0.04'), at('run'), rank], {
        env: pythonEnv,
        stdio: ['pipe', 'pipe', 'inherit'],
      }),
    )
    await Promise.all(ranks.map((rank) => once(rank.stdout, 'data')))
    expect(readStatus(at('run')).state).toBe('running')
    const ends = Promise.all(ranks.map((rank) => once(rank, 'exit')))
    for (const rank of ranks) rank.stdin.end('\n')
    expect((await ends).map(([status]) => status)).toEqual([0, 0, 0])

    expect(new Set(brief(at('run')).map(String)).size).toBe(2400)
    expect(readEpochs(at('run'))).toMatchObject([{ frames: 60_000 }, { frames: 60_000 }])
    expect(readStatus(at('run')).state).toBe('finished')
    const files = fs.readdirSync(at('run/logits'))
    expect(
      files.reduce((sum, name) => sum + fs.statSync(path.join(at('run/logits'), name)).size, 0),
    ).toBeLessThan(0.04 * 2 ** 20)
    const source = openStoredRun(at('run'))
    expect(['a', 'b', 'c'].map((rank) => source.load(`${rank}-7-3`).step)).toEqual([58, 58, 58])
    expect(files.filter((name) => name < '04').length).toBeGreaterThan(8)
    const unkept = brief(at('run'))
      .map(([, , key]) => source.load(key))
      .find(({ scores }) => !scores)
    expect(unkept).toMatchObject({ words: ['ab'], notes: [expect.stringContaining('no logits')] })
  })

  it('leaves a run that opens when killed, and takes back the steps that a restart repeats', () => {
    const { at } = newFolder()
    const killed =
      'batch(1, 1, {"u": 9}); batch(2, 2, {"u": 8}); batch(3, 3, {"u": 7}); os.kill(os.getpid(), signal.SIGKILL)'
    spawnSync(python, ['-c', program(killed), at('run')], { env: pythonEnv })
    expect([readStatus(at('run')).state, brief(at('run')).length, readEpochs(at('run')).length]).toEqual([
      'interrupted',
      3,
      2,
    ])

    fs.appendFileSync(at('run/records.jsonl'), '{"stage":"trai')
    expect(() => runPython(['-c', program('batch(2, 2, {"u": 6}); 1 / 0'), at('run')])).toThrow(
      'ZeroDivisionError',
    )
    expect(brief(at('run'))).toEqual([
      [1, 1, 'u', -9],
      [2, 2, 'u', -6],
    ])
    expect(readStatus(at('run'))).toMatchObject({
      state: 'failed',
      step: 2,
      error: expect.stringContaining('ZeroDivisionError'),
    })
    expect(fs.readFileSync(at('run/replaced.jsonl'), 'utf8').trim().split('\n')).toHaveLength(2)
  })

  it.each([
    ['run.log(epoch=1, step=1, keys=["u", "v"], losses=1.5, frames=[5, 5])', 'reduction="none"'],
    ['batch(1, 1, {"u": 1}, logits=np.zeros((50, 1, 3)))', '[utterance, frame, class]'],
    ['Run(sys.argv[1], tokens=["a"])', 'other tokens'],
    ['Run(os.path.dirname(sys.argv[1]))', 'status.json is not part of a log'],
  ])('refuses %s', (body, message) => {
    const { at, put } = newFolder()
    put('status.json', 'mine')
    expect(() => runPython(['-c', program(body), at('run')])).toThrow(message)
  })
})
