package convention

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/h5"
)

const (
	// maxVirtualDepth ends a cycle of virtual datasets, and maxSourcesTried a search among many that are missing.
	maxVirtualDepth = 4
	maxSourcesTried = 16
)

var frameName = regexp.MustCompile(`^data(_[0-9]{6})?$`)

// nxmxFrames is how an Eiger and its like mark gaps and bad pixels, and the mask that it may not have applied.
func nxmxFrames(v *variable, f *found) bool {
	if !v.isFrames(v.Place) {
		return false
	}
	types := []array.DType{v.stored.Element.DType}
	if source := v.recordedType(v.stored, 0); source.Size < types[0].Size || source.Size == types[0].Size && types[0].Kind == array.Float {
		types = append(types, source)
	}
	for _, t := range types {
		gap := array.Largest(t)
		bad := append([]byte{0xfe}, gap[1:]...)
		gap, holdsGap := array.AsElement(t, gap, f.By.Type)
		bad, holdsBad := array.AsElement(t, bad, f.By.Type)
		if t.Kind == array.Uint && holdsGap && holdsBad {
			f.mark("a detector's gaps and bad pixels", gap, bad)
			f.Bad.Values = append(f.Bad.Values, bad)
		}
	}
	f.OfFrames = true
	v.addPixelMask(f)
	return true
}

// isFrames reports whether the dataset at the place is the frames of an NXmx or Dectris file.
func (r *reader) isFrames(p *Place) bool {
	if r.attributes(p).Value("image_nr_low") != nil {
		return true
	}
	if !r.hasClass(p.Parent, "NXdata", "NXdetector") || !frameName.MatchString(p.Name) && !r.isSignal(p) {
		return false
	}
	return r.text(r.open(r.entry(p), "definition")) == "NXmx" || r.has(r.detector(p), "detectorSpecific")
}

// entry is the nearest above a place, or else the group in the root that leads there.
func (r *reader) entry(p *Place) *Place {
	for p = p.Parent; p != nil && p.Parent != nil; p = p.Parent {
		if p.Parent.Parent == nil || r.hasClass(p, "NXentry", "NXsubentry") {
			return p
		}
	}
	return nil
}

// detector is the one that took the frames. Among several, it is the one that has them too.
func (r *reader) detector(frames *Place) *Place {
	if r.hasClass(frames.Parent, "NXdetector") {
		return frames.Parent
	}
	var all []*Place
	for _, instrument := range r.members(r.entry(frames), "NXinstrument", "instrument") {
		all = append(all, r.members(instrument, "NXdetector", "detector")...)
	}
	for _, isIt := range []func(*Place) bool{
		func(*Place) bool { return len(all) == 1 },
		func(d *Place) bool {
			data := r.open(d, "data")
			return data != nil && isSameObject(data.Object, frames.Object)
		},
		func(d *Place) bool { return d.Name == frames.Parent.Name },
		func(d *Place) bool { return d.Name == "detector" && frames.Parent.Name == "data" },
	} {
		if i := slices.IndexFunc(all, isIt); i >= 0 {
			return all[i]
		}
	}
	return nil
}

// checkImageCount finds that an Eiger's last files have no links, from the number of images that it was to take.
func (r *reader) checkImageCount(ctx context.Context, s h5.Stack, frames *Place) h5.Stack {
	if !s.MayGoOn {
		return s
	}
	settings := r.open(r.detector(frames), "detectorSpecific")
	count := func(name string) float64 {
		if numbers := r.numbers(ctx, r.dataset(r.open(settings, name)), 1); len(numbers) == 1 {
			return numbers[0]
		}
		return 1
	}
	// Dectris counts nimages for each trigger, and some other writers for all.
	has, images, triggers := float64(s.Entries.Values.Shape()[0]), count("nimages"), count("ntrigger")
	if has < images*triggers && has != images {
		return s.Lacking(fmt.Errorf("%s ends with image %.0f, but the detector's nimages and ntrigger make %.0f", s.Names[len(s.Names)-1], has, images*triggers))
	}
	return s
}

// recordedType is that of the datasets behind a virtual one.
func (r *reader) recordedType(d *h5.Dataset, depth int) array.DType {
	if d.HDF.Storage().Layout != hdf.Virtual || depth == maxVirtualDepth {
		return d.Element.DType
	}
	sources, err := d.HDF.Sources(0, d.Rows())
	r.failed(err)
	for _, source := range sources[:min(len(sources), maxSourcesTried)] {
		if behind, err := d.Source(source); !r.failed(err) {
			return r.recordedType(behind, depth+1)
		}
	}
	return d.Element.DType
}

func (v *variable) addPixelMask(f *found) {
	group := v.detector(v.Place)
	if !v.has(group, "pixel_mask") {
		group = v.reader.open(group, "detectorSpecific")
	}
	if !v.has(group, "pixel_mask") {
		return
	}
	place, err := group.Open("pixel_mask")
	var mask *h5.Dataset
	if err == nil {
		mask, err = v.File.DatasetOf(place.Object)
	}
	switch {
	case v.failed(err):
		f.unknown("the detector's pixel_mask", err)
	case mask.Element.DType.IsReal() && !mask.HDF.Null() && array.Broadcasts(mask.Shape, v.shape) && mask.CheckSize() == nil:
		f.mask("the pixels at which "+mask.Path()+" is not 0", array.Broadcast(pixelMask{mask}, v.shape))
	}
}
