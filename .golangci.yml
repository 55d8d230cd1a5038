version: "2"

run:
  build-tags: [webkit2_41]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, modernize, nolintlint, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      rules:
        bridges-point-inward:
          files: ["${config-path}/bridges/**", "${config-path}/automation/**", "!$test"]
          deny:
            - {pkg: troika/app, desc: imports point inward}
        router-points-inward:
          files: ["${config-path}/router/**", "!$test"]
          deny:
            - {pkg: troika/app, desc: imports point inward}
            - {pkg: troika/bridges, desc: "the router names no vendor or chat service"}
            - {pkg: troika/automation, desc: the router names no window}
        core-points-inward:
          files: ["${config-path}/worktree/**", "${config-path}/credentials/**", "!$test"]
          deny:
            - {pkg: troika/app, desc: imports point inward}
            - {pkg: troika/bridges, desc: imports point inward}
            - {pkg: troika/router, desc: imports point inward}
        wails-at-the-edge:
          files: ["!${config-path}/app/desktop/**", "!${config-path}/*.go", "!${config-path}/e2e/window/**"]
          deny:
            - {pkg: github.com/wailsapp, desc: only the desktop program links Wails}
        test-rig-stays-out:
          files: ["!${config-path}/e2e/**", "!$test"]
          deny:
            - {pkg: troika/e2e, desc: the test rig is never linked into the product}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
