# electron-builder calls customInstall after it copies the files, and customUnInstall before it removes them.
!include WinMessages.nsh

!macro changeUserPath action
  nsExec::Exec '"$SYSDIR\WindowsPowerShell\v1.0\powershell.exe" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File "$INSTDIR\resources\user-path.ps1" ${action} "$INSTDIR\bin"'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro customInstall
  !insertmacro changeUserPath add
!macroend

!macro customUnInstall
  !insertmacro changeUserPath remove
!macroend
