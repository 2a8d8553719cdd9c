package filter

// Filter numbers, as The HDF Group registers them.
const (
	idGzip        = 1
	idShuffle     = 2
	idFletcher32  = 3
	idSzip        = 4
	idNbit        = 5
	idScaleOffset = 6
	idBzip2       = 307
	idLZF         = 32000
	idBlosc       = 32001
	idLZ4         = 32004
	idBitshuffle  = 32008
	idZFP         = 32013
	idZstd        = 32015
	idJPEG        = 32019
	idBitGroom    = 32022
	idBitRound    = 32023
	idBlosc2      = 32026
)

// A decoder undoes one filter.
type decoder struct {
	name string
	// decode returns a part of src, or space that it took from w. It is nil for filters that only round values.
	decode func(w *workspace, params []uint32, src []byte) ([]byte, error)
	// check, if set, returns ErrUnsupported for settings that decode cannot follow.
	check func(params []uint32) error
}

var codecs = map[uint16]decoder{
	idGzip:        {name: "gzip", decode: decodeGzip},
	idShuffle:     {name: "shuffle", decode: decodeShuffle},
	idFletcher32:  {name: "fletcher32", decode: decodeFletcher32},
	idSzip:        {name: "szip", decode: decodeSzip},
	idNbit:        {name: "n-bit", decode: decodeNbit, check: checkNbit},
	idScaleOffset: {name: "scale-offset", decode: decodeScaleOffset, check: checkScaleOffset},
	idBzip2:       {name: "bzip2", decode: decodeBzip2},
	idLZF:         {name: "lzf", decode: decodeLZF},
	idBlosc:       {name: "blosc", decode: decodeBlosc},
	idLZ4:         {name: "lz4", decode: decodeLZ4},
	idBitshuffle:  {name: "bitshuffle", decode: decodeBitshuffle, check: checkBitshuffle},
	idZstd:        {name: "zstd", decode: decodeZstd},
	idZFP:         {name: "zfp", decode: decodeZFP, check: checkZFP},
	idJPEG:        {name: "jpeg", decode: decodeJPEG},
	idBitGroom:    {name: "bitgroom"},
	idBitRound:    {name: "granular bitround"},
	idBlosc2:      {name: "blosc2", decode: decodeBlosc2},
}

// otherNames names the registered filters that are not read.
var otherNames = map[uint16]string{
	305:   "lzo",
	32002: "mafisc",
	32003: "snappy",
	32005: "apax",
	32006: "cbf",
	32007: "jpeg-xr",
	32009: "spdp",
	32010: "lpc-rice",
	32011: "ccsds-123",
	32012: "jpeg-ls",
	32014: "fpzip",
	32016: "b3d",
	32017: "sz",
	32018: "fcidecomp",
	32020: "vbz",
	32021: "fapec",
	32024: "sz3",
	32025: "delta-rice",
	32027: "flac",
	32028: "sperr",
}
