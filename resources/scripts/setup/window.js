/** Bundles the renderer and the preload script. */
export function buildWindow() {}
