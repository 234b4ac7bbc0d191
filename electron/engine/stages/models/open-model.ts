// Opens a MODEL of the command line or the window, whatever its kind.
import { type Device, type DeviceOptions, openDevice } from '../../backend/device.ts'
import { isFile, isFolder } from '../../formats/io/paths.ts'
import type { SpeechModel } from '../../recognition/speech-model.ts'
import { type ModelChoice, openTrainedModel } from '../trained-model.ts'
import { type OnnxChoice, onnxFileOf, openOnnxFile } from './onnx-file.ts'
import { englishModelFile, openPackedModel } from './packed-model.ts'

export type ModelOptions = ModelChoice & OnnxChoice

/** `source` is a run folder, a packed model, an .onnx file or its folder, or, if no such path exists, the word `english`. */
export function openModel(source: string, device: Device, options: ModelOptions = {}): Promise<SpeechModel> {
  const onnx = onnxFileOf(source)
  if (onnx !== undefined) return openOnnxFile(onnx, device.threads, options)
  if (isFile(source)) return openPackedModel(source, device)
  if (source === 'english' && !isFolder(source)) return openPackedModel(englishModelFile(), device)
  return openTrainedModel(source, device, options)
}

/** Opens a device and a model on it for as long as `work` takes. */
export async function withModel<Result>(
  source: string,
  options: ModelOptions & DeviceOptions,
  work: (model: SpeechModel, device: Device) => Promise<Result>,
): Promise<Result> {
  const device = openDevice(options)
  let model: SpeechModel | undefined
  try {
    model = await openModel(source, device, options)
    return await work(model, device)
  } finally {
    model?.acoustic.dispose()
    device.close()
  }
}
