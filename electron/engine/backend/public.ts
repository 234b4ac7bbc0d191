export { type Device, type DeviceOptions, openDevice } from './device.ts'
