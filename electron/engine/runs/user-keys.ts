import { readPreparedFeatures } from '../corpus/prepared/feature-index.ts'
import { listCheckpoints, readJob } from './run-folder.ts'
import { readStageSetup } from './stage-setup.ts'

/** The user's own key for each key of a run's records. Empty for ready-made features, whose keys are the user's. */
export function userKeysOf(folder: string): Map<string, string> {
  const first = listCheckpoints(folder).at(0)
  const features = first && readStageSetup(folder, readJob(folder).stages[first.stage].name).preparedFeatures
  const prepared = features ? readPreparedFeatures(features) : undefined
  return new Map(prepared?.utterances.map(({ key, sourceKey }) => [key, sourceKey]))
}
