package steps

import (
	"fmt"

	"runfs/bp"
	"runfs/cache"
	"runfs/internal/adios"
	"runfs/internal/array"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
)

// source is the run.Backend. Its parts are the steps, and each key is an index group of its own.
type source struct {
	*dataset
	keys []string
}

func (s *source) Legacy() string                     { return "" }
func (s *source) Keys() ([]string, error)            { return s.keys, nil }
func (s *source) Groups() ([]string, error)          { return s.keys, nil }
func (s *source) GroupOf(key string) string          { return key }
func (s *source) RunValues() (map[string]any, error) { return nil, nil }

type indexKey struct {
	dataset *dataset
	key     string
}

func (s *source) Index(group string) (*index.Index, error) {
	name, ok := s.variables[group]
	if !ok {
		return nil, fault.ErrNotFound
	}
	return cache.Load(s.file.Cache(), cache.Metadata, indexKey{s.dataset, group}, func() (*index.Index, int64, error) {
		x := &index.Index{}
		for number, step := range s.Steps {
			fail := func(cause error) { x.Fail(index.Failure{Trains: []uint64{uint64(number)}, Cause: cause}) }
			switch v := step.Variable(name); {
			case v == nil:
			case fault.IsUnsupported(v.Err):
				fail(fmt.Errorf("%w, %w", v.Err, run.ErrNoArray))
			case v.Err != nil:
				fail(v.Err)
			case entries(v)[0] > index.MaxCount:
				fail(s.file.Damaged("%s claims %d rows", name, v.Shape[0]))
			default:
				x.Spans = append(x.Spans, index.Span{Train: uint64(number), Trains: 1, Count: entries(v)[0], Part: int32(number)})
			}
		}
		return x, int64(48*cap(x.Spans) + 256*len(x.Failures)), nil
	})
}

// entries is the shape of a variable's entries. Only a local array has more than one.
func entries(v *bp.Variable) []int64 {
	if v.Kind == bp.LocalArray {
		return v.Shape
	}
	return append([]int64{1}, v.Shape...)
}

func (s *source) Key(name string) (run.Key, error) {
	x, err := s.Index(name)
	if err != nil {
		return nil, err
	}
	if len(x.Spans) == 0 {
		return nil, x.Lost
	}
	return run.Stored{Parts: &key{s.dataset, s.variables[name], int(x.Spans[0].Part)}, Source: sourceName, Name: name}, nil
}

// key is the run.Parts of a variable.
type key struct {
	*dataset
	name  string
	first int // of the steps that have it
}

func (k *key) in(step int) adios.Variable {
	if step == index.NoPart {
		step = k.first
	}
	return adios.Variable{Variable: k.Steps[step].Variable(k.name), File: k.file, Step: step}
}

func (k *key) Varies() bool                               { return true }
func (k *key) File(int) datafile.File                     { return k.file }
func (k *key) Dataset(step int) (datafile.Dataset, error) { return k.in(step), nil }

func (k *key) Form(step int) run.Form {
	v := k.in(step)
	return run.Form{Element: v.Form().Element, Shape: entries(v.Variable)[1:]}
}

func (k *key) Describe(step int) (run.Description, error) {
	attributes := k.attributesOf(k.name, k.in(step).Step)
	units, _ := attributes.Text("units")
	return run.Description{Path: k.name, Label: labelled.Label{Units: units, Attributes: attributes}}, nil
}

func (k *key) Open(step int) (array.Array, error) {
	v := k.in(step)
	return array.Reshape(v.Select(array.Whole(v.Shape)), entries(v.Variable)), nil
}
