// The shape of the source tree: imports point down the layers and never in a circle, and no folder is a heap.
import path from 'node:path'
import ts from 'typescript'

const mostFilesInFolder = 20

/** @type {(parent: string, names: string) => string[]} */
const under = (parent, names) => names.split(/\s+/).map((name) => `${parent}/${name}`)

/** Top first. A layer imports only from itself and those after it. */
const layers = [
  ...under(
    'renderer',
    'main.tsx shell home compare run cleaning job annotation word-errors inspector run-state drawing controls platform',
  ),
  ...under('electron', 'main preload cli protocol'),
  ...under(
    'electron/engine',
    `index.ts import jobs diagnosis training stages runs criteria recognition acoustic networks
     batching corpus features hmm automata text graph backend formats schema`,
  ),
]

/** Parts that may not use all that lies below them, each with what it may use beside itself. */
const narrowParts = {
  renderer: ['electron/protocol'],
  'electron/main': ['electron/protocol', 'electron/engine'],
  'electron/preload': ['electron/protocol'],
  'electron/cli': ['electron/engine'],
  'electron/protocol': ['electron/engine/schema'],
}

/** @type {(file: string, part: string) => boolean} */
const isIn = (file, part) => file === part || file.startsWith(`${part}/`)
/** @type {(file: string) => number} */
const layerOf = (file) => layers.findIndex((layer) => isIn(file, layer))
/** @type {(file: string) => boolean} */
const isLayered = (file) =>
  /^(electron|renderer)\/.*(?<!\.d)\.tsx?$/.test(file) && !/\.test\.|\/testing\//.test(file)

/**
 * Type imports and dynamic ones count too.
 * @param {string} file
 * @param {string} text
 */
function importsOf(file, text) {
  const names = ts.preProcessFile(text).importedFiles.map(({ fileName }) => fileName)
  return names.filter((name) => name.startsWith('.')).map((name) => path.posix.join(file, '..', name))
}

/**
 * @param {string} file
 * @param {string[]} imports
 */
function misdirected(file, imports) {
  if (layerOf(file) < 0)
    return [`${file} is in no layer. Move it, or add its folder to resources/scripts/structure.js.`]
  const narrow = Object.entries(narrowParts).find(([part]) => isIn(file, part))
  return imports.flatMap((target) => {
    if (layerOf(target) >= 0 && layerOf(target) < layerOf(file))
      return [`Upward import: ${file} -> ${target}`]
    if (!narrow || narrow.flat().some((part) => isIn(target, part))) return []
    return [`${narrow[0]} may use only ${narrow[1].join(' and ')}: ${file} -> ${target}`]
  })
}

/**
 * A circle for each import that leads back into the chain that reached it. With those imports gone, none is left.
 * @param {Map<string, string[]>} imports by file
 */
function circles(imports) {
  /** @type {string[]} */
  const found = []
  const finished = new Set()
  /** @type {(file: string, chain: string[]) => void} */
  const visit = (file, chain) => {
    if (chain.includes(file))
      found.push(`Circle: ${[...chain.slice(chain.indexOf(file)), file].join(' -> ')}`)
    else if (!finished.has(file)) {
      for (const target of new Set(imports.get(file))) visit(target, [...chain, file])
      finished.add(file)
    }
  }
  for (const file of imports.keys()) visit(file, [])
  return found
}

/** @param {string[]} files */
function heaps(files) {
  const folders = files
    .filter((file) => /\.(tsx?|js|css|py|h|cpp|cuh?)$/.test(file) && !/[._](test|spec)\./.test(file))
    .map((file) => path.posix.dirname(file))
  return [...new Set(folders)].flatMap((folder) => {
    const count = folders.filter((other) => other === folder).length
    return count > mostFilesInFolder
      ? [`${folder} holds ${count} source files; the most is ${mostFilesInFolder}.`]
      : []
  })
}

/**
 * @param {string[]} files from the repository's root, with forward slashes
 * @param {(file: string) => string} read
 * @returns {string[]} a line for each fault
 */
export function structureFaults(files, read) {
  const imports = new Map(files.filter(isLayered).map((file) => [file, importsOf(file, read(file))]))
  return [...[...imports].flatMap((entry) => misdirected(...entry)), ...circles(imports), ...heaps(files)]
}
