export {
  type Audio,
  type AudioInfo,
  readAudio,
  readAudioInfo,
  type TimeSpan,
} from '../formats/speech/audio.ts'
export { FeatureConfig } from '../schema/job/features.ts'
export { computeFeatures } from './mel.ts'
export { resample } from './resample.ts'
