package diskcache

import "encoding/binary"

// Record is a value that can be kept on disk.
type Record interface {
	// Code passes each field to the coder, which writes it or reads it. So one function
	// defines both directions.
	Code(c *Coder)
}

// Coder writes fields to bytes, or reads them back.
type Coder struct {
	data            []byte
	reading, failed bool
}

// Encode is the bytes of a record.
func Encode(r Record) []byte {
	c := &Coder{}
	r.Code(c)
	return c.data
}

// Decode fills a record, and reports whether data was one.
func Decode(data []byte, r Record) bool {
	c := &Coder{data: data, reading: true}
	r.Code(c)
	return !c.failed && len(c.data) == 0
}

// Number codes an integer.
func Number[T ~int | ~int64 | ~uint64](c *Coder, n *T) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	*n, c.data, c.failed = T(value), c.data[max(size, 0):], c.failed || size <= 0
}

// Bool codes a boolean.
func (c *Coder) Bool(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	Number(c, &n)
	if c.reading {
		*b = n != 0
	}
}

// length codes the length of something that takes at least a byte for each item.
func (c *Coder) length(n int) int {
	Number(c, &n)
	if c.reading && (n < 0 || n > len(c.data)) {
		c.failed = true
		return 0
	}
	return n
}

// Bytes codes a slice, which on reading shares the coder's memory.
func (c *Coder) Bytes(data *[]byte) {
	if n := c.length(len(*data)); c.reading {
		*data, c.data = c.data[:n:n], c.data[n:]
	} else {
		c.data = append(c.data, *data...)
	}
}

// String codes any bytes, UTF-8 or not.
func (c *Coder) String(text *string) {
	data := []byte(*text)
	c.Bytes(&data)
	if c.reading {
		*text = string(data)
	}
}

// List codes a slice, with a function for each item.
func List[T any](c *Coder, list *[]T, code func(*T)) {
	if n := c.length(len(*list)); c.reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		code(&(*list)[i])
	}
}
