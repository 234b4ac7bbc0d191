import { request } from './requests.ts'
import { attemptSave } from './toasts.ts'

/** Saves the element that `selector` finds as a PNG, just as it is on screen. */
export function savePicture(selector: string, name: string): void {
  const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame)
  const save = async (): Promise<string | undefined> => {
    // Two frames let the menu that asked for the picture leave the screen.
    await nextFrame()
    await nextFrame()
    const box = document.querySelector(selector)!.getBoundingClientRect()
    const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(Math.round)
    return request('app/save-picture', { name, area: { x, y, width, height } })
  }
  attemptSave(save())
}
