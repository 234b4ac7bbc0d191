import type { RecordedSubject } from '../../engine/diagnosis/inspection/inspector.ts'
import { readJob } from '../../engine/runs/run-folder.ts'
import type { Subject } from '../../engine/schema/view/inspection.ts'
import { longestSoundSeconds } from '../../protocol/requests.ts'
import { saveAs } from '../dialogs.ts'
import type { HandlersOf } from '../ipc.ts'
import type { ModuleTrust } from '../module-trust.ts'
import type { WorkerClient } from '../workers/client.ts'

const extensions = { textgrid: 'TextGrid', ctm: 'ctm', mlf: 'mlf' } as const

export function utteranceHandlers(
  runs: WorkerClient<'runs'>,
  utterances: WorkerClient<'utterances'>,
  trust: ModuleTrust,
): HandlersOf<'utterance' | 'annotation'> {
  async function withRecord(subject: Subject): Promise<RecordedSubject> {
    if (subject.kind !== 'run' || subject.record === undefined) return { subject }
    return { subject, record: await runs.call('record', subject.folder, subject.record) }
  }

  return {
    'annotation/keys': ({ file }) => utterances.call('keysIn', file),
    async 'utterance/open'({ subject }) {
      const trustModule = subject.kind === 'run' ? await trust.ask(readJob(subject.folder)) : undefined
      return utterances.call('open', await withRecord(subject), trustModule)
    },
    'utterance/map': async ({ subject, kind, window }) =>
      utterances.call('map', await withRecord(subject), kind, window),
    'utterance/waveform': async ({ subject, window }) =>
      utterances.call('waveform', await withRecord(subject), window),
    'utterance/sound': async ({ subject, start, end }) =>
      utterances.call('sound', await withRecord(subject), start, Math.min(end, start + longestSoundSeconds)),
    'utterance/export': ({ subject, format }) =>
      saveAs(subject.key, extensions[format], async (file) =>
        utterances.call('save', await withRecord(subject), format, file),
      ),
  }
}
