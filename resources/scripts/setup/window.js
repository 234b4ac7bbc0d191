import { bundle } from './bundle.js'
import { say } from './shell.js'

/** Bundles the renderer and the preload script. */
export function buildWindow() {
  say('Bundling the window')
  bundle('production')
  bundle('preload')
}
