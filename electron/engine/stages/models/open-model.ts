// Opens a MODEL of the command line or the window, whatever its kind.
import { type Device, type DeviceOptions, openDevice } from '../../backend/device.ts'
import type { SpeechModel } from '../../recognition/speech-model.ts'
import { type ModelChoice, openTrainedModel } from '../trained-model.ts'
import { type OnnxChoice, onnxFileOf, openOnnxFile } from './onnx-file.ts'

export type ModelOptions = ModelChoice & OnnxChoice

/** `source` is a run folder, or an .onnx file or its folder. */
export function openModel(source: string, device: Device, options: ModelOptions = {}): Promise<SpeechModel> {
  const onnx = onnxFileOf(source)
  if (onnx !== undefined) return openOnnxFile(onnx, device.threads, options)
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
