import { beforeEach, expect, test, vi } from 'vitest'
import { checkCorpusOnce, startNow, startOnceChecked, useCheck } from './check-store.ts'
import { editDraft, setValue, useDraft } from './draft-store.ts'

/** The requests so far. A check is answered by the test, and the rest at once. */
let asked
const askedFor = (channel) => asked.filter((request) => request.channel === channel)
const draft = () => useDraft.getState().current.job

vi.hoisted(() => vi.stubGlobal('window', { localStorage: { getItem: () => null, setItem() {} } }))
Object.assign(window, {
  latticework: {
    request: (channel, payload) =>
      new Promise((resolve) => {
        asked.push({ channel, payload, resolve })
        if (channel !== 'job/check') resolve({ ok: true, value: 'run' })
      }),
  },
})

async function answerCheck(index, errors = []) {
  askedFor('job/check')[index].resolve({ ok: true, value: { errors, problems: [{ key: 'skipped' }] } })
  await new Promise(setImmediate)
}

beforeEach(async () => {
  asked = []
  editDraft({ corpus: { train: 'a' }, stages: [{ epochs: 1 }] })
  await new Promise(setImmediate)
})

test('only a change that bears on the corpus is checked anew, and a late answer is ignored', async () => {
  checkCorpusOnce(draft())
  setValue(['stages', 0, 'epochs'], 2)
  checkCorpusOnce(draft())
  expect(askedFor('job/check')).toHaveLength(1)
  setValue(['corpus', 'train'], 'b')
  checkCorpusOnce(draft())
  await answerCheck(1)
  await answerCheck(0, ['The check was stopped.'])
  expect(useCheck.getState().check.errors).toEqual([])
})

test('a start waits for the check, is held back by an error, and checks again when asked again', async () => {
  startOnceChecked(draft())
  await answerCheck(0, ['no such file'])
  expect(askedFor('job/start')).toEqual([])
  startOnceChecked(draft())
  await answerCheck(1)
  expect(askedFor('job/start')).toMatchObject([{ payload: draft() }])
})

test('a start that is waiting takes a new name with it', async () => {
  startOnceChecked(draft())
  setValue(['name'], 'mine')
  await answerCheck(0)
  expect(askedFor('job/start')).toMatchObject([{ payload: { draft: { name: 'mine' } } }])
})

test('any other edit takes it back, and says so', async () => {
  startOnceChecked(draft())
  setValue(['stages', 0, 'epochs'], 2)
  await answerCheck(0)
  expect(askedFor('job/start')).toEqual([])
  expect(useCheck.getState().wasTakenBack).toBe(true)
})

test('starting without the check stops it, and starts once', async () => {
  startOnceChecked(draft())
  startNow(draft())
  await answerCheck(0)
  expect(asked.slice(-2).map(({ channel }) => channel)).toEqual(['job/stop-check', 'job/start'])
  expect(askedFor('job/start')).toHaveLength(1)
})
