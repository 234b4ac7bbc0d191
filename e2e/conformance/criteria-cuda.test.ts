import { beforeAll, describe } from 'vitest'
import { loadAddon } from '../../electron/engine/backend/addon.ts'
import { canEmulateGpu, emulatedGpu, requireEmulatedGpu } from '../support/emulated-gpu.ts'
import { describeGoldenCriteria } from '../support/golden-criteria.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const args = ['--device', 'cuda']

describe.skipIf(!canEmulateGpu)('CUDA', () => {
  beforeAll(requireEmulatedGpu)
  describeGoldenCriteria('on the emulator', newFolder, { args, env: emulatedGpu })
})

if (loadAddon().findGpu().found) describeGoldenCriteria('on this machine’s GPU', newFolder, { args })
