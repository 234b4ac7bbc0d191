/** What the menus and the keyboard can ask of the window. `keys` is in Electron's accelerator syntax. */
export const commands = {
  'new-job': { label: 'New Job', keys: 'CmdOrCtrl+N' },
  'open-run': { label: 'Open Run…', keys: 'CmdOrCtrl+O' },
  'open-job': { label: 'Open Job…', keys: 'CmdOrCtrl+Shift+O' },
  'open-scores': { label: 'Inspect Scores or Alignments…', keys: 'CmdOrCtrl+I' },
  'go-home': { label: 'Home', keys: 'CmdOrCtrl+Shift+H' },
  compare: { label: 'Compare Runs', keys: 'CmdOrCtrl+D' },
  find: { label: 'Find Utterance', keys: 'CmdOrCtrl+F' },
  shortcuts: { label: 'Keyboard Shortcuts', keys: 'CmdOrCtrl+/' },
  'next-utterance': { label: 'Next Utterance', keys: 'J' },
  'previous-utterance': { label: 'Previous Utterance', keys: 'K' },
  'next-suspect': { label: 'Next Suspect', keys: 'N' },
  play: { label: 'Play or Stop', keys: 'Space' },
  'zoom-in': { label: 'Zoom In', keys: '=' },
  'zoom-out': { label: 'Zoom Out', keys: '-' },
  'zoom-all': { label: 'Show All', keys: '0' },
  earlier: { label: 'Scroll Earlier', keys: ',' },
  later: { label: 'Scroll Later', keys: '.' },
  exclude: { label: 'Exclude or Include', keys: 'X' },
  undo: { label: 'Undo Correction', keys: 'CmdOrCtrl+Z' },
  redo: { label: 'Redo Correction', keys: 'CmdOrCtrl+Shift+Z' },
} as const
export type Command = keyof typeof commands

/** A text field needs these keys too, so the window listens for them itself and the menu only shows them. */
export function sharesKeysWithTyping(command: Command): boolean {
  return command === 'undo' || command === 'redo' || !commands[command].keys.startsWith('CmdOrCtrl')
}
