# scripts/release fills in the variables.
name: runfs
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: science
maintainer: runfs developers
description: |-
  Scientific run data as ordinary files and folders
  runfs mounts European XFEL runs, openPMD series and HDF5 files, read-only,
  as .npy, raw, CSV, TIFF and Zarr files that any program can read.
recommends: [fuse3]
suggests: [attr]
umask: 0o022
contents:
  - { src: "dist/runfs-linux-${ARCH}", dst: /usr/bin/runfs, expand: true, file_info: { mode: 0755 } }
  - { src: dist/runfs.1.gz, dst: /usr/share/man/man1/runfs.1.gz }
  - { src: dist/completions/runfs.bash, dst: /usr/share/bash-completion/completions/runfs }
  - { src: dist/completions/runfs.zsh, dst: /usr/share/zsh/vendor-completions/_runfs }
  - { src: dist/completions/runfs.fish, dst: /usr/share/fish/vendor_completions.d/runfs.fish }
  - { src: packaging/runfs@.service, dst: /usr/lib/systemd/system/runfs@.service }
  - { src: packaging/fstab, dst: /usr/share/doc/runfs/fstab }
  - { dst: /etc/runfs, type: dir }
  - { src: README.md, dst: /usr/share/doc/runfs/README.md }
  - { src: "docs/*.md", dst: /usr/share/doc/runfs/docs/ }
  - { src: "docs/*.png", dst: /usr/share/doc/runfs/docs/ }
