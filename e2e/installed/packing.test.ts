import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import afterPack from '../../resources/scripts/pack/after-pack.js'
import { deviceCodeIn } from '../../resources/scripts/pack/device-code.js'
import { requireDeviceCode } from '../../resources/scripts/pack/installers.js'
import { packageNotice } from '../../resources/scripts/pack/notices.js'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()

function folderOf(files) {
  const folder = newFolder()
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text)
  return folder
}

describe('device code', () => {
  const hasNvcc = process.platform === 'linux' && spawnSync('nvcc', ['--version']).status === 0

  function compiledFor(code) {
    const cwd = folderOf({ 'one.cu': '__global__ void one(int* x) { *x = 1; }' })
    expect(spawnSync('nvcc', ['-c', '-arch=compute_75', `-code=${code}`, 'one.cu'], { cwd }).status).toBe(0)
    return path.join(cwd, 'one.o')
  }

  it.skipIf(!hasNvcc)('is what nvcc was asked for, and must serve later GPUs too', () => {
    const whole = compiledFor('compute_75,sm_90,sm_80')
    expect(deviceCodeIn(fs.readFileSync(whole))).toEqual(['compute_75', 'sm_80', 'sm_90'])
    expect(() => requireDeviceCode(whole)).not.toThrow()
    expect(() => requireDeviceCode(compiledFor('sm_80'))).toThrow(/no CUDA device code/)
  })

  it('is required, with a way out', () => {
    const program = path.join(
      folderOf({ addon: Buffer.from('50ed55ba01001000ffffff0000000000', 'hex') }),
      'addon',
    )
    expect(() => requireDeviceCode(program)).toThrow(/no CUDA device code[^]*--without-cuda/)
  })
})

describe("a package's notice", () => {
  const manifest = { 'package.json': JSON.stringify({ name: 'some', version: '1.0.0', license: 'MIT' }) }

  it('has its licence and its NOTICE file', () => {
    expect(packageNotice(folderOf({ ...manifest, 'LICENSE.md': 'Terms', NOTICE: 'Thanks' }))).toEqual({
      title: 'some 1.0.0 (MIT)',
      text: 'Terms\n\nThanks',
    })
  })

  it("falls back on its README's section, and is an error without one", () => {
    const withReadme = (text) => folderOf({ ...manifest, 'README.md': text })
    expect(packageNotice(withReadme('# some\n## License\nTerms')).text).toBe('## License\nTerms')
    expect(() => packageNotice(withReadme('# some'))).toThrow(/without its licence/)
  })
})

it("an app for another system is refused, since it would hold this one's addon", () => {
  const other = process.platform === 'win32' ? 'linux' : 'win32'
  expect(() => afterPack({ electronPlatformName: other, arch: 1 })).toThrow(`must be packed on ${other}-x64`)
})
