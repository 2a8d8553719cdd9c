package convention

import (
	"context"
	"slices"

	"runfs/internal/array"
	"runfs/internal/h5"
)

// maxMATLABAxes is as many as HDF5 allows any other array.
const maxMATLABAxes = 32

// matlabTypes is how MATLAB 7.3 stores the arrays of a class that are not empty.
var matlabTypes = map[string]array.DType{
	"single": {Kind: array.Float, Size: 4}, "logical": {Kind: array.Uint, Size: 1}, "char": {Kind: array.Uint, Size: 2},
	"int8": {Kind: array.Int, Size: 1}, "int16": {Kind: array.Int, Size: 2}, "int32": {Kind: array.Int, Size: 4}, "int64": array.Int64,
	"uint8": {Kind: array.Uint, Size: 1}, "uint16": {Kind: array.Uint, Size: 2}, "uint32": {Kind: array.Uint, Size: 4}, "uint64": array.Uint64,
}

// matlabEmpty is nil unless the dataset holds only the size of an empty array. Its axes are reversed, as those of the others are.
func (r *reader) matlabEmpty(ctx context.Context, p *Place, d *h5.Dataset) array.Array {
	if d.Element.DType.Kind != array.Uint && d.Element.DType.Kind != array.Int || d.HDF.Null() {
		return nil
	}
	if flag, _ := r.attributes(p).Numbers("MATLAB_empty"); len(flag) != 1 || flag[0] == 0 {
		return nil
	}
	dtype, known := matlabTypes[r.attribute(p, "MATLAB_class")]
	if !known {
		dtype = array.Float64
	}
	var shape []int64
	for _, extent := range slices.Backward(r.numbers(ctx, d, maxMATLABAxes)) {
		shape = append(shape, int64(min(extent, 1<<62)))
	}
	if !slices.Contains(shape, 0) || array.CheckSize(dtype, shape) != nil {
		shape = []int64{0}
	}
	return array.FromBytes(dtype, shape, nil)
}
