import { request } from './requests.ts'
import { attemptSave } from './toasts.ts'

const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame)

/** Lifts an element over the page at its full height, and photographs it a windowful at a time. */
async function photograph(element: HTMLElement): Promise<Blob> {
  const box = element.getBoundingClientRect()
  const scrolledAway = [...element.querySelectorAll('.timeline')].reduce(
    (sum, part) => sum + part.scrollHeight - part.clientHeight,
    0,
  )
  const [width, height] = [Math.floor(box.width), Math.floor(box.height + scrolledAway)]
  const canvas = new OffscreenCanvas(
    Math.round(width * devicePixelRatio),
    Math.round(height * devicePixelRatio),
  )
  const context = canvas.getContext('2d')!
  context.scale(devicePixelRatio, devicePixelRatio)
  const ownStyle = element.style.cssText
  try {
    for (let top = 0; top < height; top += innerHeight) {
      element.style.cssText = `${ownStyle}; position: fixed; z-index: 1000000; inset: ${-top}px auto auto 0;
        width: ${box.width}px; height: ${height}px; background: var(--surface); pointer-events: none`
      await nextFrame()
      await nextFrame()
      const area = { x: 0, y: 0, width, height: Math.min(innerHeight, height - top) }
      const strip = await createImageBitmap(new Blob([await request('app/capture', { area })]))
      context.drawImage(strip, 0, top, area.width, area.height)
    }
  } finally {
    element.style.cssText = ownStyle
  }
  return canvas.convertToBlob()
}

/** Saves the element that `selector` finds as a PNG, with the tracks that are scrolled out of sight. */
export function savePicture(selector: string, name: string): void {
  const save = async (): Promise<string | undefined> => {
    // The menu that asked for the picture is drawn above the whole page.
    while (document.querySelector('[role=menu]')) await nextFrame()
    const picture = await photograph(document.querySelector<HTMLElement>(selector)!)
    return request('app/save-picture', { name, png: new Uint8Array(await picture.arrayBuffer()) })
  }
  attemptSave(save())
}
