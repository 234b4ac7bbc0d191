# Read by `npm run dist`, which builds the app first and tells electron-builder where its tools are.
appId: org.latticework.app
copyright: Copyright (c) 2026 The Latticework authors
directories:
  output: release
  buildResources: resources/icons
extraMetadata:
  # The deb target insists on the key.
  homepage: ''
files:
  - dist/{bundle,native,onnxruntime,preload,renderer}/**
  - electron/cli/latticework.js
  - resources/{demo,models,recipes}/**
  - resources/python/*.py
  - LICENSE
# Worker threads and the addon are loaded from plain files.
asar: false
# The addon uses Node-API alone, so one build serves Node and Electron.
npmRebuild: false
afterPack: resources/scripts/pack/after-pack.js
publish: null
toolsets:
  # This runtime needs no libfuse2, and leaves Chromium's sandbox on.
  appimage: 1.0.3

linux:
  target: [deb, tar.gz, AppImage]
  icon: icon.png
  category: Science;ArtificialIntelligence
  synopsis: Workbench for sequence training of speech acoustic models
  # The plain name is the command line's.
  executableName: latticework-app
  syncDesktopName: true
  desktop:
    entry:
      Keywords: speech;ASR;CTC;MMI;alignment;
  extraFiles:
    - { from: resources/packaging/latticework, to: latticework }
deb:
  maintainer: The Latticework authors
  packageCategory: science
  # xz saves a tenth of the size, and takes minutes.
  compression: zst
  # The window opens paths, not URLs.
  executableArgs: ['%F']
  # dpkg-shlibdeps adds the libraries that the programs link.
  depends: []
  recommends: [libnotify4]
  fpm:
    - resources/icons/icon.svg=/usr/share/icons/hicolor/scalable/apps/latticework-app.svg
    - LICENSE=/usr/share/doc/latticework/copyright

mac:
  target: dmg
  category: public.app-category.developer-tools
  extraResources:
    - { from: resources/packaging/latticework, to: latticework }
    # On the other systems electron-builder keeps these by itself.
    - { from: node_modules/electron/dist/LICENSE, to: LICENSE.electron.txt }
    - { from: node_modules/electron/dist/LICENSES.chromium.html, to: LICENSES.chromium.html }

win:
  target: nsis
  extraFiles:
    # In a folder of its own, since Windows would take Latticework.exe for the command.
    - { from: resources/packaging/windows/latticework.cmd, to: bin/latticework.cmd }
  extraResources:
    - { from: resources/packaging/windows/user-path.ps1, to: user-path.ps1 }
nsis:
  artifactName: ${name}-${version}-setup.${ext}
  include: resources/packaging/windows/installer.nsh
