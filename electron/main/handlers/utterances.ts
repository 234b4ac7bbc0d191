import path from 'node:path'
import type { UtteranceRequest } from '../../engine/diagnosis/inspection/inspector.ts'
import { readJob } from '../../engine/runs/run-folder.ts'
import type { UtteranceAddress } from '../../engine/schema/view/inspection.ts'
import { pickPath, saveAs } from '../dialogs.ts'
import type { HandlersOf } from '../ipc.ts'
import type { ModuleTrust } from '../module-trust.ts'
import type { WorkerClient } from '../workers/client.ts'

export const alignmentExtensions = { textgrid: 'TextGrid', ctm: 'ctm', mlf: 'mlf' } as const

export function utteranceHandlers(
  runs: WorkerClient<'runs'>,
  utterances: WorkerClient<'utterances'>,
  trust: ModuleTrust,
): HandlersOf<'utterance' | 'corrections' | 'sound'> {
  /** By run folder. The user is asked when an utterance opens, and not again for each of its tiles. */
  const trusted = new Map<string, string | undefined>()

  async function requestFor(address: UtteranceAddress): Promise<UtteranceRequest> {
    const { folder, record } = address
    return {
      address,
      record: record === undefined ? undefined : await runs.call('record', folder, record),
      trustModule: trusted.get(folder),
    }
  }

  return {
    async 'utterance/open'({ address }) {
      trusted.set(address.folder, await trust.ask(readJob(address.folder)))
      return utterances.call('open', await requestFor(address))
    },
    'utterance/map': async ({ address, track, window }) =>
      utterances.call('tile', await requestFor(address), track, window),
    'utterance/export': ({ address, format }) =>
      saveAs(address.key, alignmentExtensions[format], async (file) =>
        utterances.call('exportUtterance', await requestFor(address), format, file),
      ),
    'utterance/missing-input': ({ folder }) => utterances.call('missingInput', folder),
    async 'utterance/find-input'({ folder, missing }) {
      const chosen = await pickPath('folder', `Where is ${path.basename(missing)} now?`, missing)
      if (chosen !== undefined) await utterances.call('inputFound', folder, missing, chosen)
      return chosen !== undefined
    },
    'corrections/read': ({ folder }) => utterances.call('readSavedCorrections', folder),
    'corrections/change': ({ folder, key, change }) =>
      utterances.call('changeCorrection', folder, key, change),
    'corrections/replace': ({ folder, utterances: all }) =>
      utterances.call('replaceCorrections', folder, all),
    'sound/waveform': ({ audio, window }) => utterances.call('waveform', audio, window),
    'sound/spectrogram': ({ audio, window, settings }) =>
      utterances.call('spectrogram', audio, window, settings),
    'sound/pitch': ({ audio, start, end, settings }) => utterances.call('pitch', audio, start, end, settings),
    'sound/formants': ({ audio, start, end, settings }) =>
      utterances.call('formants', audio, start, end, settings),
    'sound/samples': ({ audio, start, end }) => utterances.call('samples', audio, start, end),
  }
}
