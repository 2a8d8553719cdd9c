package format

import (
	"context"
	"io"

	"runfs/cache"
	"runfs/hdf/internal/saturate"
)

const (
	fileSignature     = "\x89HDF\r\n\x1a\n"
	smallestUserBlock = 512
	longestSuperblock = 256

	writerFlag     = 1 << 0
	swmrWriterFlag = 1 << 2
	pagedStrategy  = 1
)

// Superblock holds what the superblock and its extension say.
type Superblock struct {
	Base       int64 // where in the file address 0 is
	Root       int64
	OffsetSize int
	PageSize   int64 // 0 unless the file is paged
	Writing    bool  // a writer has the file open
	SWMR       bool  // and lets others read
	MayWrite   bool  // the flags, of any version, are those of a writer that does not

	lengthSize    int
	end           int64 // the address just past the file's data
	extension     int64
	sharedTable   int64
	sharedIndexes int
	image         extent // of the metadata cache image; empty if there is none
}

type extent struct{ addr, size int64 }

// Open finds and reads the superblock.
func Open(r io.ReaderAt, size int64, c *cache.Cache) (*Source, error) {
	s := &Source{Cache: c, ID: lastID.Add(1), ctx: context.Background(), reader: r, size: size}
	if err := s.findSuperblock(); err != nil {
		return nil, err
	}
	if err := s.retryTorn(s.readSuperblock); err != nil {
		return nil, s.At("superblock", 0, err)
	}
	if want := saturate.Add(s.Base, s.end); size < want && !s.SWMR {
		return nil, Damaged("the file is truncated: it has %d of its %d bytes", size, want)
	}
	if s.extension != Undefined {
		if err := s.readExtension(); err != nil {
			return nil, s.At("superblock extension", s.extension, err)
		}
	}
	return s, nil
}

func (s *Source) findSuperblock() error {
	found := make([]byte, len(fileSignature))
	for at := int64(0); at <= s.size-int64(len(found)); at = max(saturate.Mul(at, 2), smallestUserBlock) {
		if err := s.readBlocks(found, at); err != nil {
			return err
		}
		if string(found) == fileSignature {
			s.Base = at
			return nil
		}
	}
	return ErrNotHDF5
}

func (s *Source) readSuperblock() error {
	data, err := s.read(0, min(longestSuperblock, s.size-s.Base))
	if err != nil {
		return err
	}
	c := s.cursor(data[len(fileSignature):])
	version := c.version("a superblock", 0, 3)
	if version < 2 {
		s.parseOldSuperblock(c, version)
		return c.err
	}
	s.parseFieldSizes(c)
	flags := c.u8()
	s.SWMR = version >= 3 && flags&swmrWriterFlag != 0
	s.Writing = version >= 3 && flags&writerFlag != 0
	s.MayWrite = s.Writing && !s.SWMR || flags == writerFlag
	base := c.address()
	s.extension = c.address()
	s.parseEnd(c, base)
	s.Root = c.address()
	c.skip(checksumSize)
	if c.err != nil {
		return c.err
	}
	return s.verified(data[:len(data)-len(c.rest)], fileSignature).err
}

func (s *Source) parseOldSuperblock(c *cursor, version int) {
	c.skip(4) // the versions of parts that never changed
	s.parseFieldSizes(c)
	c.skip(5) // the widths of B-trees
	s.MayWrite = c.u8() == writerFlag
	c.skip(3 + 4*version) // unused flags, and another width
	base := c.address()
	s.extension = c.address()
	s.parseEnd(c, base)
	driver := c.address()
	c.length() // the root has no name
	s.Root = c.address()
	if c.err != nil || driver == Undefined {
		return
	}
	info := s.fields(driver, 16, "")
	info.skip(8)
	if err := checkDriver(info); err != nil {
		c.fail(err)
	}
}

func (s *Source) parseFieldSizes(c *cursor) {
	s.OffsetSize, s.lengthSize = c.u8(), c.u8()
	for _, size := range []int{s.OffsetSize, s.lengthSize} {
		c.require(isPowerOfTwo(int64(size)) && size >= 2 && size <= 32, "addresses or lengths have an impossible size")
	}
	c.offsetSize, c.lengthSize = s.OffsetSize, s.lengthSize
}

// parseEnd reads the one address that includes the base. The stored base is out of
// date if a user block was added or removed later, so it serves for nothing else.
func (s *Source) parseEnd(c *cursor, storedBase int64) {
	s.end = max(c.address()-max(storedBase, 0), 0)
}

// checkDriver refuses files whose address space is spread over several.
func checkDriver(c *cursor) error {
	switch string(c.bytes(8)) {
	case "NCSAfami":
		return Unsupported("one member of a file written with the family driver")
	case "NCSAmult":
		return Unsupported("one part of a file written with the multi or split driver")
	}
	return c.err
}

func (s *Source) readExtension() error {
	header, err := s.Header(s.extension)
	if err != nil {
		return err
	}
	for _, m := range header.messages {
		c := s.cursor(m.data)
		switch m.kind {
		case sharedTableMessage:
			c.version("a shared message table", 0, 0)
			s.sharedTable, s.sharedIndexes = c.address(), c.u8()
		case driverMessage:
			c.skip(1)
			err = checkDriver(c)
		case fileSpaceMessage:
			s.PageSize = parsePageSize(c)
		case cacheImageMessage:
			c.version("a cache image message", 0, 0)
			if addr := c.address(); addr != Undefined {
				s.image = extent{addr, c.length()}
			}
		}
		if err != nil {
			return err
		}
		if c.err != nil {
			return c.err
		}
	}
	return nil
}

func parsePageSize(c *cursor) int64 {
	if c.version("a file space message", 0, 1) == 0 || c.u8() != pagedStrategy {
		return 0
	}
	c.skip(1 + c.lengthSize) // how free space is tracked
	size := c.length()
	c.require(size > 0, "its page size is 0")
	return size
}
