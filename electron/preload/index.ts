import { contextBridge, ipcRenderer, webUtils } from 'electron'
import { type Bridge, ipcChannels } from '../protocol/bridge.ts'
import type { Command } from '../protocol/commands.ts'

const bridge: Bridge = {
  request: (channel, payload) => ipcRenderer.invoke(ipcChannels.request, channel, payload),
  onCommand(listener) {
    const forward = (_event: unknown, command: Command): void => listener(command)
    ipcRenderer.on(ipcChannels.command, forward)
    return () => void ipcRenderer.off(ipcChannels.command, forward)
  },
  pathOfFile: (file) => webUtils.getPathForFile(file),
}

contextBridge.exposeInMainWorld('latticework', bridge)
