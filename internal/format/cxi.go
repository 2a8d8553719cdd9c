package format

import (
	"context"
	"encoding/binary"
	"fmt"

	"runfs/internal/array"
	"runfs/internal/format/hdf5"
	"runfs/internal/labelled"
)

// CXIKeys is the keys of a detector that a CXI file holds. All but Data may be zero.
type CXIKeys struct {
	Data, Mask, Gain, Cells labelled.Entries
}

// CXI is a detector's frames, laid out as EXtra-data's virtual CXI files are. byCell is
// for a JUNGFRAU, whose frames go by their cell and whose modules are counted from 1.
func CXI(name string, keys CXIKeys, byCell bool) (Content, error) {
	const detectorPath = "/entry_1/instrument_1/detector_1"
	data := keys.Data
	idName, ids, firstModule := "pulseId", data.Vector(labelled.PulseIDs), int64(0)
	if byCell {
		idName, ids, firstModule = "memoryCell", data.Vector(labelled.CellIDs), 1
	}
	modules := array.Compute(array.Int64, data.EntryShape()[0], func(i int64) (uint64, error) { return uint64(firstModule + i), nil })
	entry := []hdf5.Member{vectorMember("trainId", data.TrainIDs()), {Name: "data_1", Object: hdf5.SoftLink(detectorPath)}}
	detector := []hdf5.Member{vectorMember("module_identifier", modules)}
	shared := func(name string, values array.Array) {
		entry = append(entry, vectorMember(name, values))
		detector = append(detector, hdf5.Member{Name: name, Object: hdf5.SoftLink("/entry_1/" + name)})
	}
	if ids != nil {
		entry = append(entry, vectorMember(idName, ids))
		shared("experiment_identifier", experimentIdentifiers(data, ids))
	}
	if shape := data.EntryShape(); len(shape) == 4 && shape[1] <= 2 {
		shared("data_gain", array.FromBytes(array.DType{Kind: array.Bytes, Size: 4}, shape[1:2], []byte("datagain")))
	}
	for _, key := range []struct {
		group *[]hdf5.Member
		name  string
		labelled.Entries
	}{{&detector, "data", data}, {&detector, "mask", keys.Mask}, {&detector, "gain", keys.Gain}, {&entry, "cellId", keys.Cells}} {
		if key.Refusal != nil {
			return nil, key.Refusal
		}
		if key.Values == nil {
			continue
		}
		dataset, err := datasetOf(key.Entries)
		if err != nil {
			return nil, err
		}
		if axes, ok := cxiAxes[len(key.EntryShape())]; ok {
			dataset.Attributes = append(dataset.Attributes, hdf5.Attribute{Name: "axes", Value: axes})
		}
		*key.group = append(*key.group, hdf5.Member{Name: key.name, Object: dataset})
	}
	entry = append(entry, hdf5.Member{Name: "instrument_1", Object: hdf5.Group{Members: []hdf5.Member{
		{Name: "detector_1", Object: hdf5.Group{Attributes: []hdf5.Attribute{{Name: "name", Value: name}}, Members: detector}},
	}}})
	version := array.FromBytes(array.Int64, []int64{1}, binary.LittleEndian.AppendUint64(nil, 150))
	return layHDF5(name, hdf5.Group{Members: []hdf5.Member{
		vectorMember("cxi_version", version), {Name: "entry_1", Object: hdf5.Group{Members: entry}},
	}})
}

// cxiAxes goes by the number of axes of an entry.
var cxiAxes = map[int]string{
	1: "experiment_identifier:module_identifier",
	3: "experiment_identifier:module_identifier:y:x",
	4: "experiment_identifier:module_identifier:data_gain:y:x",
}

// experimentIdentifiers are strings of a fixed width, which has room for any two IDs.
func experimentIdentifiers(e labelled.Entries, ids array.Array) array.Array {
	return records(array.Bytes, 2*20+1, e.Rows.Count, func(ctx context.Context, first, n int64) ([][]byte, error) {
		texts, data := make([][]byte, n), make([]byte, 8*n)
		if err := ids.Read(ctx, first, data); err != nil {
			return nil, err
		}
		for i := range n {
			texts[i] = fmt.Appendf(nil, "%d:%d", e.Rows.TrainOf(first+i), binary.LittleEndian.Uint64(data[8*i:]))
		}
		return texts, nil
	})
}
