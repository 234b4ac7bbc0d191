@echo off
rem The command line, on the Node inside the app.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\Latticework.exe" "%~dp0..\resources\app\electron\cli\latticework.js" %*
exit /b %ERRORLEVEL%
