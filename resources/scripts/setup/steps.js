import { buildEngine } from './engine.js'
import { buildAddon } from './native.js'
import { ensurePackages } from './packages.js'
import { buildWindow } from './window.js'
import { copyOnnxRuntime } from './onnx-runtime.js'

/** Each part of the build, in order. `npm run build -- engine` builds one alone. */
export const steps = {
  packages: ensurePackages,
  native: buildAddon,
  engine: buildEngine,
  onnx: copyOnnxRuntime,
  window: buildWindow,
}

export function buildAll() {
  for (const step of Object.values(steps)) step()
}
