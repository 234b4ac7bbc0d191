// npm runs this before it packs the package, and when another project installs it from a git URL or a folder.
import path from 'node:path'
import { bundleNotices, engineNotices, writeNotices } from './pack/notices.js'
import { undoGlobalLinkToClone } from './setup/global-install.js'
import { main, root, run } from './setup/shell.js'

await main(() => {
  undoGlobalLinkToClone()
  // It also runs on `npm install` in the checkout, which should stay quick and need no compiler.
  const { npm_command: command = '', npm_config_local_prefix: project = '' } = process.env
  if (['install', 'ci'].includes(command) && path.resolve(project) === root) return
  // Standard output is left to npm, which prints the tarball's name there.
  run(process.execPath, ['resources/scripts/build.js', 'packages', 'native', 'engine', 'onnx'], {
    stdio: ['ignore', 2, 2],
  })
  writeNotices(path.join(root, 'dist'), [...engineNotices(), ...bundleNotices()])
})
