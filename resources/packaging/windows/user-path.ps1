# Puts a folder on the user's PATH, or takes it off. NSIS cannot: it cuts long strings short.
param([ValidateSet('add', 'remove')] [string] $Action, [string] $Folder)
$ErrorActionPreference = 'Stop'

# Read from the registry, so that entries such as %USERPROFILE%\bin stay as they were written.
$key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
$entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ -and $_ -ne $Folder })
if ($Action -eq 'add') { $entries += $Folder }
$key.SetValue('Path', $entries -join ';', 'ExpandString')
