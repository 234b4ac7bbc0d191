import {
  BrushCleaning,
  Captions,
  ChartScatter,
  GitCompareArrows,
  House,
  Keyboard,
  type LucideIcon,
  SlidersHorizontal,
  SunMoon,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { themeChoices } from '../../electron/protocol/index.ts'
import { IconButton } from '../controls/buttons.tsx'
import { ChoiceMenu } from '../controls/menus.tsx'
import { sentenceCase } from '../drawing/format.ts'
import { Logo } from '../controls/logo.tsx'
import { goTo, type Screen, showDialog, useNavigation } from '../platform/navigation.ts'
import { usePreferences } from '../platform/preferences.ts'

export function SideBar(): ReactNode {
  const { screen, lastRun } = useNavigation()
  const theme = usePreferences((state) => state.theme)
  const link = (icon: LucideIcon, label: string, target: Screen | undefined): ReactNode => (
    <IconButton
      icon={icon}
      label={label}
      tooltipSide="right"
      isDisabled={!target}
      aria-current={screen.kind === target?.kind ? 'page' : undefined}
      onPress={() => target && goTo(target)}
    />
  )
  return (
    <nav className="side-bar" aria-label="Screens">
      <Logo size={26} />
      {link(House, 'Home', { kind: 'home' })}
      {link(Captions, 'Align', { kind: 'aligner' })}
      {link(SlidersHorizontal, 'Job', { kind: 'job' })}
      {link(ChartScatter, 'Run', lastRun ? { kind: 'run', folder: lastRun } : undefined)}
      {link(GitCompareArrows, 'Compare', { kind: 'compare', folder: lastRun })}
      {link(BrushCleaning, 'Clean a corpus', { kind: 'cleaning' })}
      <span className="spacer" />
      <IconButton
        icon={Keyboard}
        label="Keyboard shortcuts"
        tooltipSide="right"
        onPress={() => showDialog({ kind: 'shortcuts' })}
      />
      <ChoiceMenu
        trigger={<IconButton icon={SunMoon} label="Theme" tooltipSide="right" />}
        options={themeChoices.map((id) => ({ id, label: sentenceCase(id) }))}
        chosen={[theme]}
        onChange={([theme]) => usePreferences.setState({ theme })}
      />
    </nav>
  )
}
