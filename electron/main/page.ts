// The renderer is served under a scheme of its own, so that the page's origin reaches its bundle and no other file.
import fs from 'node:fs/promises'
import path from 'node:path'
import { protocol, session } from 'electron'
import { installedFile } from '../engine/formats/io/installation.ts'

const scheme = 'app'
export const pageUrl = `${scheme}://latticework/index.html`

const contentTypes: Readonly<Record<string, string>> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.woff2': 'font/woff2',
}

/** Must be called before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme, privileges: { standard: true, secure: true } }])
}

export function servePage(): void {
  const bundle = installedFile('dist', 'renderer')
  protocol.handle(scheme, async ({ url }) => {
    // Parsing has already resolved any "..", and the bundle's names need no decoding.
    const file = path.join(bundle, new URL(url).pathname)
    const content = await fs.readFile(file).catch(() => undefined)
    if (!content) return new Response(null, { status: 404 })
    return new Response(content, { headers: { 'content-type': contentTypes[path.extname(file)] } })
  })
  const { defaultSession } = session
  defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false))
  defaultSession.setPermissionCheckHandler(() => false)
  defaultSession.setSpellCheckerLanguages([])
  defaultSession.setSpellCheckerEnabled(false)
}
