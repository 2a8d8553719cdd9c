package selector

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/run"
	"runfs/internal/run/detector"
	"runfs/internal/view"
)

// mostTried bounds each of the aliases, the sources and their keys that are tried as a REF.
const mostTried = 6

// Examples has a way to write some selectors that suits a view, by their names. For
// the others, the first of their Forms is as good as any. It reads one value of one key.
func Examples(ctx context.Context, v view.View) map[string]string {
	s, arguments := subjectOf(ctx, v), map[string]string{"nan": "max", "assembled": "nominal"}
	if v.Run != nil && len(v.Run.Trains) > 0 {
		trains := v.Run.Trains
		arguments["id"] = fmt.Sprint(trains[0], ":", trains[min(len(trains), 10)-1]+1)
		arguments["without"] = fmt.Sprint(trains[0])
		arguments["index"] = fmt.Sprint("0:", min(len(trains), 10))
		arguments["parts"] = fmt.Sprint(min(len(trains), 8))
	}
	if d := detector.Of(v.Source); d != nil {
		arguments["modules"] = fmt.Sprint("0:", (d.Sensor().Modules+1)/2)
		arguments["min_modules"] = "1"
	}
	shape := s.shape()
	var halves []string
	for _, length := range shape {
		halves = append(halves, fmt.Sprint("0:", (length+1)/2))
	}
	arguments["roi"] = strings.Join(halves, ",")
	if n := len(shape); n >= 2 {
		y, x := shape[n-2]/2, shape[n-1]/2
		arguments["radial"] = fmt.Sprintf("%d,%d,0:%d:1", y, x, max(1, min(y, x, 1000)))
	} else {
		arguments["radial"] = "NAME.npy,0:5:1"
	}
	if s.entries.Values != nil && !s.isReal() {
		arguments["dtype"] = "c16"
	}
	if ref, value := s.exampleREF(ctx); ref != "" {
		maps.Copy(arguments, map[string]string{"where": ref + "," + value + ":end", "require": ref, "columns": ref, "by": ref, "weights": ref})
		if s.isReal() && s.Dataset == nil {
			arguments["over"] = ref
		}
	}
	examples := map[string]string{}
	for name, argument := range arguments {
		examples[name] = "@" + name + "=" + argument
	}
	return examples
}

// exampleREF is a key with a number for each train, and its first. Failing that, it is the mean of each entry itself.
func (s subject) exampleREF(ctx context.Context) (ref, value string) {
	if s.Run != nil && len(s.Run.Trains) > 0 {
		first := s.ForOthers()
		first.Run.Trains = first.Run.Trains[:1]
		first, _ = first.Renamed(first.ID.With("first train")) // only a key can fail
		for _, ref := range s.candidates(ctx) {
			if value, ok := firstNumber(ctx, first, ref); ok {
				return ref, value
			}
		}
	}
	if s.isReal() && s.hasEntries() {
		return "@mean", "0"
	}
	return "", ""
}

func (s subject) candidates(ctx context.Context) (refs []string) {
	s.UseAliases(ctx)
	for _, alias := range s.Aliases {
		if alias.Key != "" && len(refs) < mostTried {
			refs = append(refs, alias.Name)
		}
	}
	if s.hasUnitSI() {
		refs = append(refs, "time")
	}
	whole := s.Run.Whole
	sources := slices.DeleteFunc(whole.SourceNames(), func(name string) bool { return whole.Sources[name].Section != run.ControlSection })
	if len(sources) == 0 {
		sources = whole.SourceNames()
	}
	for _, source := range sources[:min(len(sources), mostTried)] {
		keys, _ := whole.Sources[source].Keys()
		keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return strings.HasSuffix(key, ".timestamp") })
		for _, key := range keys[:min(len(keys), mostTried)] {
			refs = append(refs, strings.ReplaceAll(source+"/"+key, "/", "+"))
		}
	}
	// A name that would need escapes makes a poor example.
	return slices.DeleteFunc(refs, func(ref string) bool { return strings.ContainsAny(ref, ",%@ ") || !strconv.CanBackquote(ref) })
}

func firstNumber(ctx context.Context, v view.View, ref string) (string, bool) {
	e, err := v.Ref(ctx, ref)
	if err != nil || e.Values == nil || !e.Values.DType().IsReal() || array.Len(e.Values) != 1 {
		return "", false
	}
	element := make([]byte, 8)
	err = array.Convert(e.Values, array.Float64).Read(ctx, 0, element)
	number := array.View[float64](element)[0]
	if number == math.Trunc(number) && math.Abs(number) < 1e15 {
		return strconv.FormatInt(int64(number), 10), err == nil
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 3, 64), 64)
	return fmt.Sprint(rounded), err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}
