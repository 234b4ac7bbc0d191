import { Inspector } from '../../../engine/diagnosis/inspection/inspector.ts'

const inspector = new Inspector()

export const open = inspector.open.bind(inspector)
export const map = inspector.map.bind(inspector)
export const waveform = inspector.waveform.bind(inspector)
export const sound = inspector.sound.bind(inspector)
export const save = inspector.save.bind(inspector)
export const keysIn = inspector.keysIn.bind(inspector)
