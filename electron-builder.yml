appId: org.latticework.app
directories:
  output: release
  buildResources: resources/icons
files:
  - dist/**
  - '!dist/**/*.d.ts'
  - electron/cli/latticework.js
  - resources/{demo,recipes}/**
  - resources/packaging/NOTICES.md
  - LICENSE
# Worker threads and the addon are loaded from plain files.
asar: false
# The addon uses Node-API alone, so one build serves Node and Electron.
npmRebuild: false
publish: null
linux:
  target: tar.gz
  category: Science
  # The plain name is the command line's.
  executableName: latticework-app
  extraFiles:
    - { from: resources/packaging/latticework, to: latticework }
mac:
  target: dmg
  category: public.app-category.developer-tools
win:
  target: nsis
