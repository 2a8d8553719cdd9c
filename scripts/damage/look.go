package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"runfs/layout"
)

const (
	// Of a file larger than wholeFile, the start, middle and end are read.
	wholeFile = 4 << 20
	filePiece = 64 << 10
	// Of a longer listing, only the length is compared.
	wholeListing = 20_000
)

// viewer is a tree, and the folder of the copy of the fixtures that it shows.
type viewer struct {
	*layout.Tree
	folder string
}

// sight is what a path showed. Whatever failed is left out.
type sight struct {
	node    *layout.Node
	listing layout.Listing
	facts   map[string]string
	errors  []error
}

// recovered is in every error that stands for a panic. Reports quote errors, so files are searched too.
const recovered = "internal error"

func (v viewer) look(path string) *sight {
	s := &sight{facts: map[string]string{}}
	node, err := v.Resolve(context.Background(), path)
	if !s.succeeded(err) {
		return s
	}
	s.node = node
	if xattrs, err := node.Xattrs(); s.succeeded(err) {
		for _, xattr := range xattrs {
			s.facts[xattr.Name] = string(v.portable([]byte(xattr.Value)))
		}
		delete(s.facts, "user.generation")
	}
	switch node.Kind() {
	case layout.Symlink:
		s.facts["target"] = node.Target()
	case layout.Folder:
		s.list()
	case layout.File:
		v.read(s)
	}
	return s
}

func (s *sight) succeeded(err error) bool {
	if err != nil {
		s.errors = append(s.errors, err)
	}
	return err == nil
}

func (v viewer) portable(text []byte) []byte { return bytes.ReplaceAll(text, []byte(v.folder), nil) }

func (s *sight) list() {
	listing, err := s.node.List(context.Background())
	if !s.succeeded(err) {
		return
	}
	digest := sha256.New()
	for i := int64(0); i < listing.Len() && listing.Len() <= wholeListing; i++ {
		_, _ = io.WriteString(digest, listing.At(i).Name+"/")
	}
	s.listing, s.facts["listing"] = listing, fmt.Sprintf("%d names, %.8x", listing.Len(), digest.Sum(nil))
}

func (v viewer) read(s *sight) {
	size := s.node.Size()
	offsets, length := []int64{0}, size
	if size > wholeFile {
		offsets, length = []int64{0, size / 2, size - filePiece}, filePiece
	}
	s.facts["size"] = fmt.Sprint(size)
	_ = s.node.Allocated()
	for _, hole := range []bool{false, true} {
		_, err := s.node.Next(context.Background(), size/2, hole)
		s.succeeded(err)
	}
	for _, off := range offsets {
		// A byte that a read leaves alone must not pass for a zero.
		data := bytes.Repeat([]byte{0xa5}, int(length))
		n, err := s.node.ReadAtContext(context.Background(), data, off)
		if errors.Is(err, io.EOF) || err == nil {
			err = nil
			if n < len(data) {
				err = fmt.Errorf("%s: a short read, of %d bytes in %d", recovered, n, len(data))
			}
		}
		if at := bytes.Index(data, []byte(recovered)); at >= 0 {
			err = fmt.Errorf("%.2000s", data[at:])
		}
		if s.succeeded(err) {
			s.record(off, v.portable(data))
		}
	}
}

// record keeps the fields of an info.json apart, since some may change and others not.
func (s *sight) record(off int64, data []byte) {
	var fields map[string]json.RawMessage
	if !strings.HasSuffix(s.node.Path(), "info.json") || json.Unmarshal(data, &fields) != nil {
		s.facts[fmt.Sprint("bytes from ", off)] = fmt.Sprintf("%.8x", sha256.Sum256(data))
		return
	}
	var attributes map[string]json.RawMessage
	_ = json.Unmarshal(fields["attributes"], &attributes)
	for name, value := range attributes {
		s.facts["attribute "+name] = string(value)
	}
	for name, value := range fields {
		s.facts[name] = string(value)
	}
	// These two are errors, and with them the list of attributes is not said to be whole.
	if fields["error"] != nil || fields["unreadable_attributes"] != nil {
		delete(s.facts, "error")
		delete(s.facts, "unreadable_attributes")
		delete(s.facts, "attributes")
		s.errors = append(s.errors, fmt.Errorf("%s%s", fields["error"], fields["unreadable_attributes"]))
	}
	delete(s.facts, "size")
}
