import fs from 'node:fs'
import path from 'node:path'
import { isRoot, output } from './programs.ts'

const nobody = 65534

/**
 * Someone who is not root, with an empty home in `folder`. On Linux they have neither Node nor our variables.
 * Root borrows the id of `nobody`, so that no account is made.
 */
export class User {
  constructor(folder) {
    this.folder = folder
    this.home = path.join(folder, 'home with spaces')
    this.id = isRoot ? nobody : process.getuid?.()
    this.env = process.env
    fs.mkdirSync(this.home)
    if (process.platform !== 'linux') return
    const { DISPLAY, XAUTHORITY } = process.env
    this.env = { HOME: this.home, PATH: '/usr/bin:/bin', DISPLAY }
    if (XAUTHORITY) {
      this.env.XAUTHORITY = path.join(this.home, '.Xauthority')
      fs.copyFileSync(XAUTHORITY, this.env.XAUTHORITY)
    }
    if (isRoot) output('chown', ['-R', `${nobody}:${nobody}`, this.home])
  }

  /** A file that runs `program` as this user, since Playwright takes nothing but a file. */
  launcherOf(program) {
    if (!isRoot) return program
    const launcher = path.join(this.folder, `as-user-${path.basename(program)}`)
    const command = `setpriv --reuid=${nobody} --regid=${nobody} --clear-groups '${program}' "$@"`
    fs.writeFileSync(launcher, `#!/bin/sh\nexec ${command}\n`, { mode: 0o755 })
    return launcher
  }

  output(program, args) {
    return output(this.launcherOf(program), args, { cwd: this.home, env: this.env })
  }
}
