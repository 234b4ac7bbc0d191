import { useEffect, useEffectEvent } from 'react'
import { type Command, commands, sharesKeysWithTyping } from '../../electron/protocol/index.ts'

const bus = new EventTarget()
const isMac = navigator.userAgent.includes('Mac')

export function runCommand(command: Command): void {
  bus.dispatchEvent(new Event(command))
}

/** Answers a menu item or its keys for as long as the component is shown. */
export function useCommand(command: Command, action: () => void): void {
  const act = useEffectEvent(action)
  useEffect(() => {
    const listener = (): void => act()
    bus.addEventListener(command, listener)
    return () => bus.removeEventListener(command, listener)
  }, [command])
}

export function keysOf(command: Command): string {
  return commands[command].keys.replace('CmdOrCtrl', isMac ? '⌘' : 'Ctrl')
}

function acceleratorOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const name = { ' ': 'Space', '+': '=' }[key] ?? key.toUpperCase()
  return ctrlKey || metaKey ? `CmdOrCtrl+${shiftKey ? 'Shift+' : ''}${name}` : name
}

function onKeyDown(event: KeyboardEvent): void {
  const target = event.target as Element
  if (event.altKey || target.closest('input:not([type=range]), textarea, select, [role=dialog], [role=menu]'))
    return
  if (event.key === ' ' && target.closest('button, summary')) return
  const accelerator = acceleratorOf(event)
  const command = (Object.keys(commands) as Command[]).find(
    (command) => sharesKeysWithTyping(command) && commands[command].keys === accelerator,
  )
  if (!command) return
  event.preventDefault()
  runCommand(command)
}

/** Returns the way to stop listening. */
export function listenForCommands(): () => void {
  const stopMenu = window.latticework.onCommand(runCommand)
  // Capturing, since accessible controls keep the key events of a focused button to themselves.
  window.addEventListener('keydown', onKeyDown, true)
  return () => {
    stopMenu()
    window.removeEventListener('keydown', onKeyDown, true)
  }
}
