import './shell/no-eval.ts'
import '@fontsource-variable/inter/index.css'
import './shell/theme.css'
import './controls/controls.css'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './shell/app.tsx'

// Canvases do not redraw when a font arrives, so it is loaded before anything is drawn.
await document.fonts.load('12px "Inter Variable"')

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
)
