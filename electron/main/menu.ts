import { BrowserWindow, Menu, type MenuItemConstructorOptions as Item } from 'electron'
import { ipcChannels } from '../protocol/bridge.ts'
import { type Command, commands, sharesKeysWithTyping } from '../protocol/commands.ts'

const isMac = process.platform === 'darwin'
const separator: Item = { type: 'separator' }

function item(command: Command): Item {
  const { label, keys } = commands[command]
  const isOnlyShown = sharesKeysWithTyping(command)
  return {
    id: command,
    label,
    // macOS takes every accelerator that it shows.
    accelerator: isOnlyShown && isMac ? undefined : keys,
    registerAccelerator: !isOnlyShown,
    click: () => BrowserWindow.getAllWindows()[0]?.webContents.send(ipcChannels.command, command),
  }
}

const items = (...names: Command[]): Item[] => names.map(item)

export function installMenu(): void {
  // On macOS a text field undoes only through these roles.
  const textUndo: Item[] = isMac ? [{ role: 'undo' }, { role: 'redo' }] : []
  const template: Item[] = [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        ...items('new-job', 'open-job', 'open-run', 'open-scores'),
        separator,
        ...items('align', 'save'),
        separator,
        isMac ? { role: 'close' } : { role: 'close', label: 'Quit', accelerator: 'Ctrl+Q' },
      ],
    },
    {
      label: '&Edit',
      submenu: [
        ...textUndo,
        ...items('undo', 'redo', 'accept', 'exclude'),
        separator,
        ...items('split', 'merge', 'realign'),
        separator,
        { role: 'cut' },
        { role: 'copy' },
        { role: 'paste' },
        { role: 'selectAll' },
        separator,
        item('find'),
      ],
    },
    {
      label: '&View',
      submenu: [
        ...items('zoom-in', 'zoom-out', 'zoom-all', 'earlier', 'later'),
        separator,
        item('play'),
        separator,
        { role: 'togglefullscreen' },
      ],
    },
    {
      label: '&Go',
      submenu: [
        ...items('go-home', 'compare', 'clean'),
        separator,
        ...items('next-utterance', 'previous-utterance', 'next-suspect', 'previous-doubt'),
      ],
    },
    {
      label: '&Help',
      role: 'help',
      submenu: [item('shortcuts'), { role: 'toggleDevTools' }, { role: 'about' }],
    },
  ]
  Menu.setApplicationMenu(Menu.buildFromTemplate(template))
}
