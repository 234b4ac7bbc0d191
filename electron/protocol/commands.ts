/** What the menus and the keyboard can ask of the window. `keys` is in Electron's accelerator syntax. */
export const commands = {
  align: { label: 'Align Recordings', keys: 'CmdOrCtrl+L', group: 'Screens' },
  'new-job': { label: 'New Job', keys: 'CmdOrCtrl+N', group: 'Screens' },
  'open-run': { label: 'Open Run…', keys: 'CmdOrCtrl+O', group: 'Screens' },
  'open-job': { label: 'Open Job…', keys: 'CmdOrCtrl+Shift+O', group: 'Screens' },
  'open-scores': { label: 'Inspect Scores or Alignments…', keys: 'CmdOrCtrl+I', group: 'Screens' },
  'go-home': { label: 'Home', keys: 'CmdOrCtrl+Shift+H', group: 'Screens' },
  compare: { label: 'Compare Runs', keys: 'CmdOrCtrl+D', group: 'Screens' },
  clean: { label: 'Clean a Corpus', keys: 'CmdOrCtrl+K', group: 'Screens' },
  find: { label: 'Find Utterance', keys: 'CmdOrCtrl+F', group: 'Utterances' },
  shortcuts: { label: 'Keyboard Shortcuts', keys: 'CmdOrCtrl+/', group: 'Screens' },
  'next-utterance': { label: 'Next Utterance', keys: 'J', group: 'Utterances' },
  'previous-utterance': { label: 'Previous Utterance', keys: 'K', group: 'Utterances' },
  'next-suspect': { label: 'Next Suspect or Doubtful Place', keys: 'N', group: 'Utterances' },
  play: { label: 'Play or Stop', keys: 'Space', group: 'Tracks' },
  'zoom-in': { label: 'Zoom In', keys: '=', group: 'Tracks' },
  'zoom-out': { label: 'Zoom Out', keys: '-', group: 'Tracks' },
  'zoom-all': { label: 'Show All', keys: '0', group: 'Tracks' },
  earlier: { label: 'Scroll Earlier', keys: ',', group: 'Tracks' },
  later: { label: 'Scroll Later', keys: '.', group: 'Tracks' },
  accept: { label: 'Accept the Proposal', keys: 'A', group: 'Utterances' },
  exclude: { label: 'Exclude or Include', keys: 'X', group: 'Utterances' },
  undo: { label: 'Undo Edit', keys: 'CmdOrCtrl+Z', group: 'Utterances' },
  redo: { label: 'Redo Edit', keys: 'CmdOrCtrl+Shift+Z', group: 'Utterances' },
  split: { label: 'Split or Add an Interval', keys: 'B', group: 'Annotations' },
  merge: { label: 'Merge with the Interval Before', keys: 'M', group: 'Annotations' },
  realign: { label: 'Realign This Stretch', keys: 'R', group: 'Annotations' },
  'previous-doubt': { label: 'Previous Doubtful Place', keys: 'P', group: 'Annotations' },
  save: { label: 'Save Annotation', keys: 'CmdOrCtrl+S', group: 'Annotations' },
} as const
export type Command = keyof typeof commands

/** A text field needs these keys too, so the window listens for them itself and the menu only shows them. */
export function sharesKeysWithTyping(command: Command): boolean {
  return command === 'undo' || command === 'redo' || !commands[command].keys.startsWith('CmdOrCtrl')
}
