// npm run dist [-- [--without-cuda] ARGUMENTS FOR electron-builder]: builds, then makes installers in release/.
import { packInstallers, requireDeviceCode } from './pack/installers.js'
import { main } from './setup/shell.js'
import { buildAll } from './setup/steps.js'

const waiver = '--without-cuda'

await main(() => {
  const args = process.argv.slice(2)
  buildAll()
  // There is no CUDA for macOS.
  if (process.platform !== 'darwin' && !args.includes(waiver)) requireDeviceCode()
  packInstallers(args.filter((arg) => arg !== waiver))
})
