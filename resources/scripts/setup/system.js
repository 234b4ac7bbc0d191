// Compilers and system libraries.
import { attempt, outputOf, say, SetupError } from './shell.js'

const isDebian = () => outputOf('apt-get', ['--version']) !== undefined

/**
 * Debian has renamed some libraries with a `t64` suffix.
 * @param {string} name
 */
const isInstalled = (name) =>
  [name, `${name}t64`].some((each) =>
    outputOf('dpkg-query', ['-W', '-f=${Status}', each])?.includes('ok installed'),
  )

/** @param {string} name */
const currentName = (name) => (outputOf('apt-cache', ['show', `${name}t64`]) ? `${name}t64` : name)

/**
 * Installs the missing ones of some Debian packages, if that needs no password. Returns the command that the
 * user must run when it could not be done; undefined when they are all there, or this is not Debian.
 * @param {string[]} names
 */
export function installDebianPackages(names) {
  if (!isDebian()) return undefined
  const missing = names.filter((name) => !isInstalled(name))
  if (missing.length === 0) return undefined
  const isRoot = process.getuid?.() === 0
  if (isRoot || outputOf('sudo', ['-n', 'true']) !== undefined) {
    say(`Installing ${missing.join(', ')}`)
    const prefix = [
      ...(isRoot ? [] : ['sudo', '-n']),
      'env',
      'DEBIAN_FRONTEND=noninteractive',
      'apt-get',
      '-qq',
    ]
    /** @param {string[]} args */
    const apt = (args) => attempt(prefix[0], [...prefix.slice(1), ...args])
    apt(['update'])
    if (apt(['install', '-y', '--no-install-recommends', ...missing.map(currentName)]) === 0) return undefined
  }
  return `sudo apt-get install ${missing.map(currentName).join(' ')}`
}

/**
 * Like `installDebianPackages`, for packages that there is no doing without.
 * @param {string[]} names
 * @param {string} purpose
 */
export function requireDebianPackages(names, purpose) {
  const command = installDebianPackages(names)
  if (command)
    throw new SetupError(`${purpose} needs packages that could not be installed. Run:\n  ${command}`)
}

function toolchainCommand() {
  if (process.platform === 'darwin') return 'xcode-select --install; brew install cmake'
  if (process.platform === 'win32') {
    return 'winget install Kitware.CMake; winget install Microsoft.VisualStudio.2022.BuildTools --override "--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"'
  }
  if (outputOf('pacman', ['--version'])) return 'sudo pacman -S base-devel cmake'
  return isDebian() ? 'sudo apt-get install g++ make cmake' : 'sudo dnf install gcc-c++ make cmake'
}

export function ensureToolchain() {
  const hasCompiler = () => process.platform === 'win32' || outputOf(process.env.CXX ?? 'c++', ['--version'])
  const isReady = () => hasCompiler() && outputOf('cmake', ['--version'])
  if (!isReady()) installDebianPackages(['g++', 'make', 'cmake'])
  if (!isReady())
    throw new SetupError(`The kernels need a C++17 compiler and CMake. Run:\n  ${toolchainCommand()}`)
}
