/** Drops real files on a point of the window, as the desktop does. */
export async function dropFiles(page, files, point = { x: 700, y: 20 }) {
  const session = await page.context().newCDPSession(page)
  const data = { items: [], files, dragOperationsMask: 1 }
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await session.send('Input.dispatchDragEvent', { type, ...point, data })
  await session.detach()
}
