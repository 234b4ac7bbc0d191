import fs from 'node:fs'
import path from 'node:path'
import { packageFile, root } from './shell.js'

/** All that Node loads of onnxruntime-web: a tenth of the package, whose dependencies would also bring an install script. */
const files = ['ort.node.min.mjs', 'ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm']

/** Copies ONNX Runtime into dist/onnxruntime, which the app and the npm package ship. */
export function copyOnnxRuntime() {
  const folder = path.join(root, 'dist/onnxruntime')
  fs.mkdirSync(folder, { recursive: true })
  for (const file of files)
    fs.copyFileSync(packageFile(`onnxruntime-web/dist/${file}`), path.join(folder, file))
}
