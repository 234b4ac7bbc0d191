// A checkpoint of the benchmarks' DNN as Kaldi's nnet1 files, and back.
import fs from 'node:fs'
import path from 'node:path'
import { runPeer } from './install.js'

const vector = (values) => `[ ${[...values].join(' ')} ]`
const named = (tensors, prefix, suffix) =>
  [...tensors].find(([name]) => name.startsWith(prefix) && name.endsWith(suffix))[1]

/** Each layer's weights, a row an output as Kaldi has them, and its bias. */
function layersOf(tensors) {
  return ['layer1.', 'layer2.', 'layer3.', 'output.'].map((layer) => {
    const { shape, data } = named(tensors, layer, '.weights')
    const [inputs, outputs] = shape
    const rows = Array.from({ length: outputs }, (_, output) =>
      Array.from({ length: inputs }, (_, input) => data[input * outputs + output]),
    )
    return { inputs, outputs, rows, bias: [...named(tensors, layer, '.bias').data] }
  })
}

/** Every parameter, in the order of Kaldi's file. */
export const parametersOf = (tensors) =>
  layersOf(tensors).flatMap(({ rows, bias }) => [...rows.flat(), ...bias])

export function readParameters(file) {
  const { stdout } = runPeer('kaldi', 'nnet-copy', ['--binary=false', file, '-'])
  return [...stdout.matchAll(/\[([^\]]*)\]/g)].flatMap(([, numbers]) =>
    numbers.trim().split(/\s+/).map(Number),
  )
}

/** Writes `start.nnet`, `transform.nnet` and `counts`. */
export function writeNetwork(tensors, folder) {
  const writeBinary = (name, components) =>
    runPeer('kaldi', 'nnet-copy', ['-', path.join(folder, name)], {
      input: `<Nnet>\n${components.map((component) => `${component}\n<!EndOfComponent>\n`).join('')}</Nnet>\n`,
    })
  writeBinary(
    'start.nnet',
    layersOf(tensors).flatMap(({ inputs, outputs, rows, bias }, layer, all) => [
      `<AffineTransform> ${outputs} ${inputs}\n[\n${rows.map((row) => row.join(' ')).join('\n')} ]\n${vector(bias)}`,
      `${layer < all.length - 1 ? '<Sigmoid>' : '<Softmax>'} ${outputs} ${outputs}`,
    ]),
  )
  const mean = named(tensors, '', '.mean').data
  const offsets = Array.from({ length: 11 }, (_, index) => index - 5)
  const size = `${mean.length} ${mean.length}`
  writeBinary('transform.nnet', [
    `<Splice> ${mean.length} ${mean.length / offsets.length}\n${vector(offsets)}`,
    `<AddShift> ${size}\n${vector(mean.map((value) => -value))}`,
    `<Rescale> ${size}\n${vector(named(tensors, '', '.inverseDeviation').data)}`,
  ])
  fs.writeFileSync(path.join(folder, 'counts'), `${vector(tensors.get('priors').data)}\n`)
}
