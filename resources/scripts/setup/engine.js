import fs from 'node:fs'
import path from 'node:path'
import { bundle } from './bundle.js'
import { packageFile, root, run, say } from './shell.js'

/** tsc leaves behind what it made of a source that has since gone, and that would be shipped. */
function removeOrphans() {
  for (const file of fs.readdirSync(path.join(root, 'dist/electron'), {
    recursive: true,
    encoding: 'utf8',
  })) {
    const stem = /^(.+)\.(js|d\.ts)$/.exec(file)?.[1]
    if (stem && !fs.existsSync(path.join(root, 'electron', `${stem}.ts`)))
      fs.rmSync(path.join(root, 'dist/electron', file))
  }
}

/** dist/bundle is what runs. dist/electron has the library's types, and single modules for benchmarks and scripts. */
export function buildEngine() {
  say('Compiling the engine')
  run(process.execPath, [packageFile('typescript/bin/tsc'), '-p', 'tsconfig.build.json'])
  removeOrphans()
  bundle('engine')
}
