// Command copyserver serves one file through go-fuse, and does nothing but copy it.
// It is the ceiling that scripts/bench_peers.py compares runfs with.
//
//	copyserver [-direct-io] FILE MOUNTPOINT
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
)

const request = 1 << 20

type copied struct {
	fs.Inode
	file  *os.File
	size  int64
	flags uint32
}

func (c *copied) Getattr(_ context.Context, _ fs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	out.Mode, out.Size = 0o444, uint64(c.size)
	return 0
}

func (c *copied) Open(context.Context, uint32) (fs.FileHandle, uint32, syscall.Errno) {
	return nil, c.flags, 0
}

func (c *copied) Read(_ context.Context, _ fs.FileHandle, dest []byte, off int64) (fuse.ReadResult, syscall.Errno) {
	n, err := c.file.ReadAt(dest, off)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, syscall.EIO
	}
	return fuse.ReadResultData(dest[:n]), 0
}

func serve(path, mountpoint string, direct bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	node := &copied{file: file, size: info.Size(), flags: fuse.FOPEN_KEEP_CACHE | fuse.FOPEN_NOFLUSH}
	if direct {
		node.flags |= fuse.FOPEN_DIRECT_IO
	}
	root, timeout := &fs.Inode{}, time.Hour
	server, err := fs.Mount(mountpoint, root, &fs.Options{
		EntryTimeout: &timeout, AttrTimeout: &timeout,
		MountOptions: fuse.MountOptions{DirectMount: true, MaxWrite: request, DisableSplice: true, ExplicitDataCacheControl: true},
		OnAdd: func(ctx context.Context) {
			root.AddChild(filepath.Base(path), root.NewPersistentInode(ctx, node, fs.StableAttr{}), false)
		},
	})
	if err != nil {
		return err
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM)
	fmt.Println("Mounted at", mountpoint)
	<-stop
	return server.Unmount()
}

func main() {
	direct := flag.Bool("direct-io", false, "bypass the page cache")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: copyserver [-direct-io] FILE MOUNTPOINT")
	}
	if err := serve(flag.Arg(0), flag.Arg(1), *direct); err != nil {
		log.Fatal(err)
	}
}
