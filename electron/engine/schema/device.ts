export const deviceChoices = ['auto', 'cpu', 'cuda'] as const
export type DeviceChoice = (typeof deviceChoices)[number]

export const precisions = ['float32', 'float64'] as const
export type Precision = (typeof precisions)[number]
