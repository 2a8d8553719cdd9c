package selector

import (
	"runfs/internal/array"
	"runfs/internal/run/detector"
)

const (
	overTrains = InRun | InSource | InKey
	overValues = InKey | InDataset

	partsForm = "@parts=8, @trains_per_part=100 or @parts=8,trains_per_part=100"
	byForm    = "@by=REF, @by=REF,0:4:0.5 for bins, @by=REF,RESOLUTION[,LEAST] for a scan, @by=entry, @by=cell or @by=pulse"
)

// Table is every selector, with a file for each family.
var Table = []Row{
	{"id", overTrains, Required, parseID, "@id=10000:10010, @id=10000:end:2 or @id=10003,10007", "Keeps trains by ID"},
	{"without", overTrains, Required, parseWithout, "@without=10003,10040:10044", "Drops trains by ID"},
	{"index", overTrains, Required, parseIndex, "@index=0:100:2, @index=-1 or @index=0,5", "Keeps trains by position"},
	{"valid", overTrains, None, parseValid, "@valid", "Keeps trains that the DAQ did not flag as suspect"},
	{"partial", overTrains | InDataset, None, parsePartial, "@partial", "Accepts what is left of a run that has lost a file"},
	{"nonempty", InSource | InKey, None, parseNonEmpty, "@nonempty", "Keeps trains that have entries"},
	{"require", overTrains, Required, parseRequire, "@require=ALIAS, @require=SOURCE or @require=SOURCE,KEY, with + for /", "Keeps trains in which another source or key has entries"},
	{"where", overTrains | InDataset, Required, parseWhere, "@where=REF,500:end, @where=REF,:0.5 or @where=REF,VALUE", "Keeps trains or entries by the value of another key"},
	{"list", overTrains, Required, parseListName, "@list=NAME, for NAME.csv, NAME.txt or NAME.lst in an inputs folder", "Keeps the trains or entries that a file lists"},
	{"join", InRuns, Required, parseElsewhere, "@join=r0001,r0002 or @join=r0010:r0020", "Shows several runs as one"},
	{"columns", InRun | overValues, Required, parseColumns, "@columns=REF,REF", "Adds table.csv, with a line for each train of a run, or each entry of a key"},
	{"parts", overTrains, Required, parseParts, partsForm, "Splits the trains into so many folders"},
	{"trains_per_part", overTrains, Required, parseParts, partsForm, "Splits the trains into folders of at most so many"},

	{"entries", InSource | InKey, Required, parseEntries, "@entries=0:64:2 or @entries=0,3", "Keeps entries by position in each train"},
	{"dense", InSource | InKey, None, parseDense, "@dense", "Fills every train up to the same number of entries"},
	{"unfold", InKey, Optional, parseUnfold, "@unfold or @unfold=440", "Makes entries of the steps along each entry's first axis, or of pieces of it"},
	{"trim", overTrains | InDataset, None, parseTrim, "@trim", "Drops last rows that hold only the fill value"},

	{"stack", InGroup, Optional, parseElsewhere, "@stack or @stack=PREFIX", "Joins a group's datasets along their first axis"},
	{"pulses", InSource | InKey, Required, parseFrameIDs(detector.Pulse), "@pulses=0:400:4 or @pulses=0,8", "Keeps a detector's frames by pulse ID"},
	{"cells", InSource | InKey, Required, parseFrameIDs(detector.Cell), "@cells=1:end or @cells=1,2,5", "Keeps a detector's frames by memory cell"},
	{"modules", InSource | InKey, Required, parseModules, "@modules=0:4 or @modules=3,7", "Reads only some of a detector's modules"},
	{"min_modules", InSource | InKey, Required, parseMinModules, "@min_modules=16", "Keeps trains in which so many modules have frames"},
	{"masked", overValues, Optional, parseMasked, "@masked or @masked=0x21", "Puts the fill value where values are marked, or a detector's mask is set"},
	{"slab", InKey, None, parseSlab, "@slab", "Puts a detector's modules one after another in a 2-D image"},
	{"assembled", InKey, Optional, parseAssembled, "@assembled, @assembled=NAME for NAME.geom, or @assembled=nominal", "Puts each tile of a detector in its place"},

	{"roi", overValues, Required, parseROI, "@roi=0:8,5:10 or @roi=0,::2", "Keeps a part of each entry, as NumPy indexes it"},
	{"dtype", overValues, Required, parseDType, "@dtype=f8, with one of b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16", "Converts numbers to a NumPy type"},
	{"nan", overValues, Required, parseNaN, "@nan=-1 or @nan=max", "Turns one value, or the type's largest, into NaN"},
	{"levels", overValues, Required, parseLevels, "@levels=0:500 or @levels=0:500,u1", "Maps a range onto all of uint16 or uint8"},
	{"unpack", InDataset, None, parseUnpack, "@unpack", "Gives physical values as float64, with NaN where they are marked"},
	{"stored", InDataset, None, parseStored, "@stored", "Gives the stored numbers of a packed dataset"},
	{"si", overTrains, None, parseSI, "@si", "Gives openPMD values in SI units"},
	{"absolute", overTrains, None, parseAbsolute, "@absolute", "Is @si, with positionOffset added to each position"},

	{"plus", overValues, Required, parseArithmetic(array.Plus), "@plus=0.5, @plus=NAME.npy, @plus=NAME.h5 or @plus=REF", "Adds a number, an array or another key"},
	{"minus", overValues, Required, parseArithmetic(array.Minus), "@minus=100, @minus=NAME.npy, @minus=NAME.h5 or @minus=REF", "Subtracts a number, an array or another key"},
	{"times", overValues, Required, parseArithmetic(array.Times), "@times=1e-3, @times=NAME.npy, @times=NAME.h5 or @times=REF", "Multiplies by a number, an array or another key"},
	{"over", overValues, Required, parseArithmetic(array.Over), "@over=2, @over=NAME.npy, @over=NAME.h5 or @over=REF", "Divides by a number, an array or another key"},

	{"sum", overValues, Optional, parseReduction, "@sum, @sum=0, @sum=0,-1 or @sum=train", "Adds up each entry, some axes, or each train"},
	{"mean", overValues, Optional, parseReduction, "@mean, @mean=0, @mean=0,-1 or @mean=train", "Averages each entry, some axes, or each train"},
	{"min", overValues, Optional, parseReduction, "@min, @min=0, @min=0,-1 or @min=train", "Takes the least of each entry, some axes, or each train"},
	{"max", overValues, Optional, parseReduction, "@max, @max=0, @max=0,-1 or @max=train", "Takes the greatest of each entry, some axes, or each train"},
	{"histogram", overValues, Required, parseHistogram, "@histogram=0:100:5 for bins, or @histogram=0.7:end for one count", "Counts the values of each entry in bins, or in a range"},
	{"radial", overValues, Required, parseRadial, "@radial=Y,X,0:100:2, @radial=NAME.npy,0:5:1 or @radial=NAME.geom,0:4:0.02", "Averages the pixels of each image in bins of radius or q"},
	{"by", overValues, Required, parseBy, byForm, "Divides the statistics in stats/ into groups"},
	{"weights", overValues, Required, parseWeights, "@weights=REF", "Weights the entries in stats/, @sum=train and @mean=train"},

	{"fill", InSource | overValues, Required, parseFill, "@fill=-1 or @fill=nan", "Sets the value that stands where there is none"},
	{"rgb", overValues, None, parseRGB, "@rgb", "Takes a last axis of 3 for colour in images"},
	{"header", overValues, Required, parseHeader, "@header=NAME, for NAME.yml in the inputs folder", "Adds lines to the header of each CBF"},
	{"format", overTrains | InDataset | InGroup, Required, parseElsewhere, "@format=npy or @format=zarr", "Lists each value once, in that form"},
	{"squeeze", overTrains, None, parseSqueeze, "@squeeze", "Drops the entry axis of train files with one entry"},
	{"rtol", overValues, Required, parseRTol, "@rtol=1e-3", "Sets the relative tolerance of value.txt"},
	{"atol", overValues, Required, parseATol, "@atol=0.5", "Sets the absolute tolerance of value.txt"},
	{"reduce", overValues, Required, parseReduce, "@reduce=mean, with one of median, mean, min, max, first", "Sets how value.txt reduces the entries"},
}
