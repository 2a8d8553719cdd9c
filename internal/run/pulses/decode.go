package pulses

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/work"
)

const (
	// maxSlots bounds the places in a train. The machine has 2,700.
	maxSlots = 1 << 14
	// blockRecords is how many of the timing source's entries are decoded, and kept, together.
	blockRecords = 64
)

// beam is X-ray or laser pulses: in a table the words with those bits under the mask, and in a decoder the node of that name.
type beam struct {
	name       string
	mask, bits uint64
	refusal    error
}

// pattern is the IDs of a beam's pulses in one train, or why they cannot be told.
type pattern struct {
	ids []int32
	err error
}

// decoder reads one beam's patterns from the timing source. Its entries are called records here.
type decoder struct {
	timing timing
	beam   beam
	cache  *cache.Cache
	slots  array.Array // (records, slots): the words of a table, or the IDs of a decoder
	counts array.Array // how many of those IDs count; nil for a table
}

// newDecoder takes all the records, and reads no values.
func newDecoder(t timing, b beam, c *cache.Cache, records *index.Rows) (d *decoder, err error) {
	d = &decoder{timing: t, beam: b, cache: c}
	if t.kind.isTable {
		d.slots, err = t.integers(t.kind.keys[0], 1, records)
	} else if d.slots, err = t.integers(b.name+".pulseIds", 1, records); err == nil {
		d.counts, err = t.integers(b.name+".nPulses", 0, records)
	}
	return d, cmp.Or(b.refusal, err)
}

// integers is a key whose entries must be whole numbers with so many axes.
func (t timing) integers(name string, axes int, records *index.Rows) (array.Array, error) {
	full, err := t.FullKey(name)
	if err != nil {
		return nil, err
	}
	if full == "" {
		return nil, fault.New(fault.ErrInvalid, "the timing source %s has not recorded %s", t.Name, name)
	}
	key, err := t.Key(full)
	if err != nil {
		return nil, err
	}
	all, err := key.Entries(records)
	if err != nil {
		return nil, err
	}
	dtype, shape := all[0].Values.DType(), all[0].EntryShape()
	if dtype.Kind != array.Int && dtype.Kind != array.Uint || len(shape) != axes || array.Count(shape) > maxSlots || t.kind.isTable && dtype.Size < 4 {
		return nil, fault.New(fault.ErrUnreadable, "%s of %s has entries of %v %v, which are no pattern of at most %d pulses",
			name, t.Name, dtype.Name(), shape, maxSlots)
	}
	return all[0].Values, nil
}

type blockKey struct {
	timing work.ID
	beam   string
	mask   uint64
	first  int64
}

// cursor reads patterns, most quickly in the order of their records. It is for one goroutine.
type cursor struct {
	*decoder
	first int64
	block []pattern
}

// at fails only for what may pass. Damage is in the pattern.
func (c *cursor) at(ctx context.Context, record int64) (_ pattern, err error) {
	if first := record - record%blockRecords; c.block == nil || first != c.first {
		c.first = first
		c.block, err = work.Load(ctx, c.cache, blockKey{c.timing.ID, c.beam.name, c.beam.mask, first}, func() ([]pattern, int64, error) {
			block := make([]pattern, min(blockRecords, c.slots.Shape()[0]-first))
			err := c.decode(ctx, first, block)
			return block, share(block), err
		})
		if err != nil {
			return pattern{}, err
		}
	}
	return c.block[record-c.first], nil
}

// share lets like patterns, which most are, have one list. It returns the memory that they hold.
func share(block []pattern) (held int64) {
	for i, p := range block {
		held += 48
		if i > 0 && slices.Equal(p.ids, block[i-1].ids) {
			block[i].ids = block[i-1].ids
		} else {
			held += 4 * int64(cap(p.ids))
		}
	}
	return held
}

// decode fills dst from a record on.
func (d *decoder) decode(ctx context.Context, first int64, dst []pattern) error {
	rowBytes := int(d.slots.Shape()[1]) * d.slots.DType().Size
	scratch := buffer.Get(int64(len(dst) * rowBytes))
	defer scratch.Release()
	rows, counts := scratch.Bytes, make([]byte, 8*len(dst))
	err := d.slots.Read(ctx, first*d.slots.Shape()[1], rows)
	if err == nil && d.counts != nil {
		err = array.Convert(d.counts, array.Float64).Read(ctx, first, counts)
	}
	switch {
	case err == nil:
	case !fault.IsMalformed(err):
		return err
	case len(dst) == 1:
		dst[0].err = err
		return nil
	default: // damage spoils only its own trains
		half := len(dst) / 2
		return cmp.Or(d.decode(ctx, first, dst[:half]), d.decode(ctx, first+int64(half), dst[half:]))
	}
	for i := range dst {
		switch row := rows[i*rowBytes:][:rowBytes]; {
		case d.counts != nil:
			dst[i] = d.ofList(row, array.Float64At(array.Float64, counts, i))
		case i > 0 && bytes.Equal(row, rows[(i-1)*rowBytes:][:rowBytes]):
			dst[i] = dst[i-1]
		default:
			dst[i] = d.ofTable(row)
		}
	}
	return nil
}

func (d *decoder) ofTable(words []byte) (p pattern) {
	size := d.slots.DType().Size
	for id := range len(words) / size {
		if array.LoadUint(words[id*size:][:size])&d.beam.mask == d.beam.bits {
			p.ids = append(p.ids, int32(id))
		}
	}
	return p
}

func (d *decoder) ofList(ids []byte, count float64) (p pattern) {
	if slots := d.slots.Shape()[1]; count < 0 || count > float64(slots) {
		return pattern{err: fmt.Errorf("%s.nPulses is %.0f, and there is room for %d IDs", d.beam.name, count, slots)}
	}
	for i := range int(count) {
		id := array.Float64At(d.slots.DType(), ids, i)
		if id < 0 || id >= maxSlots {
			return pattern{err: fmt.Errorf("%s.pulseIds has %.0f, which is no place in a train", d.beam.name, id)}
		}
		p.ids = append(p.ids, int32(id))
	}
	return p
}
