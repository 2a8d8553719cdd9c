version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - nilnesserr
    - nolintlint
    - unconvert
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way: cmd -> fs -> layout -> internal -> hdf and bp -> decoders and cache.
    depguard:
      rules:
        fuse:
          files: ["$all", "!${config-path}/fs/**", "!${config-path}/scripts/**"]
          deny:
            - { pkg: github.com/hanwen/go-fuse, desc: "only fs, and the benchmark's copying server, speak FUSE" }
        fs:
          files: ["${config-path}/fs/**"]
          deny:
            - { pkg: runfs/cmd, desc: "fs is below cmd" }
            - { pkg: runfs/hdf, desc: "fs sees data only through layout" }
        web:
          files: ["${config-path}/internal/web/**", "!$test"]
          deny:
            - { pkg: runfs/cmd, desc: "web is below cmd" }
            - { pkg: runfs/fs, desc: "web is an adapter beside fs" }
            - { pkg: runfs/hdf, desc: "web sees data only through layout" }
        layout:
          files: ["${config-path}/layout/**"]
          deny:
            - { pkg: runfs/cmd, desc: "layout is below cmd" }
            - { pkg: runfs/fs, desc: "layout is below fs" }
        middle:
          files: ["${config-path}/internal/**", "!${config-path}/internal/web/**", "!${config-path}/internal/mounttest/**", "!$test"]
          deny:
            - { pkg: runfs/cmd, desc: "the middle is below cmd" }
            - { pkg: runfs/fs, desc: "the middle is below fs" }
            - { pkg: runfs/layout, desc: "the middle is below layout" }
        entries:
          files: ["${config-path}/internal/{array,diffraction,index,labelled}/**"]
          deny:
            - { pkg: runfs/hdf, desc: "labelled entries know nothing of HDF5" }
            - { pkg: runfs/internal/h5, desc: "labelled entries know nothing of HDF5" }
            - { pkg: runfs/internal/run, desc: "labelled entries know nothing of runs" }
            - { pkg: runfs/internal/format, desc: "labelled entries lie below the formats" }
        hdf:
          files: ["${config-path}/{hdf,bp}/**"]
          list-mode: lax
          allow: [runfs/internal/budget, runfs/internal/buffer, runfs/internal/codec, runfs/internal/parallel, runfs/internal/stride]
          deny:
            - { pkg: runfs/cmd, desc: "hdf and bp are below cmd" }
            - { pkg: runfs/fs, desc: "hdf and bp are below fs" }
            - { pkg: runfs/layout, desc: "hdf and bp are below layout" }
            - { pkg: runfs/internal, desc: "hdf and bp are below the middle" }
        cache:
          files: ["${config-path}/cache/**"]
          deny:
            - { pkg: runfs/cmd, desc: "cache is the lowest layer" }
            - { pkg: runfs/fs, desc: "cache is the lowest layer" }
            - { pkg: runfs/layout, desc: "cache is the lowest layer" }
            - { pkg: runfs/hdf, desc: "cache is the lowest layer" }
  exclusions:
    presets:
      - std-error-handling # Close, Flush, Remove and printing
    rules:
      # A test's message may show an error that is nil.
      - { path: '_test\.go$|^scripts/', text: non-wrapping format verb }

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
