// Command delayserver shows a folder through go-fuse, and waits before each open and each read.
// It stands for networked storage in scripts/bench_peers.py.
//
//	delayserver [-delay 10ms] FOLDER MOUNTPOINT
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
)

type delayed struct {
	fuse.RawFileSystem
	delay time.Duration
}

func (d delayed) Open(cancel <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	time.Sleep(d.delay)
	return d.RawFileSystem.Open(cancel, in, out)
}

func (d delayed) Read(cancel <-chan struct{}, in *fuse.ReadIn, buffer []byte) (fuse.ReadResult, fuse.Status) {
	time.Sleep(d.delay)
	return d.RawFileSystem.Read(cancel, in, buffer)
}

func serve(folder, mountpoint string, delay time.Duration) error {
	root, err := fs.NewLoopbackRoot(folder)
	if err != nil {
		return err
	}
	timeout := time.Hour
	options := &fs.Options{EntryTimeout: &timeout, AttrTimeout: &timeout, MountOptions: fuse.MountOptions{
		DirectMount:          true,
		MaxBackground:        1024,                 // like a file server, it answers many requests at once
		DisabledCapabilities: fuse.CAP_PASSTHROUGH, // or reads would not come here
	}}
	server, err := fuse.NewServer(delayed{fs.NewNodeFS(root, options), delay}, mountpoint, &options.MountOptions)
	if err != nil {
		return err
	}
	go server.Serve()
	if err := server.WaitMount(); err != nil {
		return err
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM)
	fmt.Println("Mounted at", mountpoint)
	<-stop
	return server.Unmount()
}

func main() {
	delay := flag.Duration("delay", 10*time.Millisecond, "the wait before each open and each read")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: delayserver [-delay 10ms] FOLDER MOUNTPOINT")
	}
	if err := serve(flag.Arg(0), flag.Arg(1), *delay); err != nil {
		log.Fatal(err)
	}
}
