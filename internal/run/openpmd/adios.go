package openpmd

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/adios"
	"runfs/internal/datafile"
)

const (
	// groupTable, before a group's path, names an attribute that changes in each step that has the group.
	groupTable = "__openPMD_groups"
	// booleanMark, before an attribute's name, names one that exists if that is a boolean.
	booleanMark = "__is_boolean__"

	// anyStep stands for the first step that has a name.
	anyStep = -1
)

// alwaysLists are attributes that ADIOS2 stores as scalars if they have one element.
var alwaysLists = []string{"axisLabels", "gridSpacing", "gridGlobalOffset", "position", "shape"}

// stepTree is the groups that a series would have in HDF5, made of the names in an ADIOS2 dataset.
// In every encoding, iteration N is /data/N.
type stepTree struct {
	file *adios.File
	*adios.Outline
	root  *node
	nodes int
	// steps has the step of each iteration. It is nil unless the series is variable-based.
	steps map[string]int
}

// node is a path that some name in some step starts with.
type node struct {
	path       string
	children   map[string]*node
	attributes []string // their whole names
	firstStep  int      // that has it as a variable, or anyStep
}

// newStepTree has only a root, unless the dataset says that it is openPMD.
func newStepTree(file *adios.File) (*stepTree, error) {
	outline, err := file.Outline()
	if err != nil {
		return nil, err
	}
	t := &stepTree{file: file, Outline: outline, root: &node{firstStep: anyStep}}
	if t.Outline.Attributes["/openPMD"] == nil {
		return t, nil
	}
	made := map[string]*node{"": t.root}
	for name := range t.Outline.Attributes {
		if isPath(name) {
			owner := makeNode(made, name[:strings.LastIndexByte(name, '/')])
			owner.attributes = append(owner.attributes, name)
		}
	}
	for number, step := range slices.Backward(t.Steps) {
		for _, v := range step {
			if isPath(v.Name) {
				makeNode(made, v.Name).firstStep = number
			}
		}
	}
	t.nodes = len(made)
	if encoding, _ := t.own(t.root, anyStep).Text("iterationEncoding"); encoding == variableBased {
		t.numberSteps()
	}
	return t, nil
}

// isPath leaves out names that lie far deeper than openPMD goes.
func isPath(name string) bool {
	const deepest = 16
	return strings.HasPrefix(name, "/") && strings.Count(name, "/") <= deepest
}

func makeNode(made map[string]*node, path string) *node {
	if made[path] == nil {
		made[path] = &node{path: path, firstStep: anyStep}
		parent := makeNode(made, path[:strings.LastIndexByte(path, '/')])
		if parent.children == nil {
			parent.children = map[string]*node{}
		}
		parent.children[path[len(parent.path)+1:]] = made[path]
	}
	return made[path]
}

// numberSteps keeps the first of an iteration that is repeated, as after a restart.
func (t *stepTree) numberSteps() {
	t.steps = map[string]int{}
	data := t.root.children["data"]
	for step := range t.Steps {
		number, stated := t.attribute("/data/snapshot", step).Unsigned()
		if !stated {
			number = uint64(step)
		}
		name := strconv.FormatUint(number, 10)
		if _, repeated := t.steps[name]; !repeated && data != nil && (len(t.own(data, step)) > 0 || t.has(data, step)) {
			t.steps[name] = step
		}
	}
}

// find is nil for a path that no step has.
func (t *stepTree) find(path string) (n *node, step int) {
	n, step = t.root, anyStep
	for i, name := range strings.FieldsFunc(path, func(r rune) bool { return r == '/' }) {
		if i == 1 && t.steps != nil && n.path == "/data" {
			var known bool
			if step, known = t.steps[name]; !known {
				return nil, anyStep
			}
		} else if n = n.children[name]; n == nil {
			break
		}
	}
	return n, step
}

func (t *stepTree) attribute(name string, step int) *adios.Attribute {
	if step == anyStep {
		return t.Outline.Attributes[name].First()
	}
	return t.Outline.Attributes[name].At(step)
}

func (t *stepTree) variable(n *node, step int) (adios.Variable, bool) {
	if n.firstStep == anyStep {
		return adios.Variable{}, false
	}
	if step == anyStep {
		step = n.firstStep
	}
	v := t.Steps[step].Variable(n.path)
	return adios.Variable{Variable: v, File: t.file, Step: step}, v != nil
}

// has reports whether a step has a component at a node, or under it. Attributes alone prove
// nothing: they outlive their iteration, and a component may be declared and never written.
func (t *stepTree) has(n *node, step int) bool {
	_, isVariable := t.variable(n, step)
	return isVariable || t.hasValue(n, step) || t.hasChild(n, step)
}

func (t *stepTree) hasChild(n *node, step int) bool {
	for _, child := range n.children {
		if t.has(child, step) {
			return true
		}
	}
	return false
}

// hasValue reports whether a constant has a value that is not left over from an earlier iteration.
func (t *stepTree) hasValue(n *node, step int) bool {
	if t.attribute(n.path+"/value", step) == nil {
		return false
	}
	current, hasTable := t.attribute(groupTable+"/data", step).Unsigned()
	last, listed := t.attribute(groupTable+n.path, step).Unsigned()
	return step == anyStep || !hasTable || listed && last == current
}

func (t *stepTree) own(n *node, step int) adios.Attributes {
	own := adios.Attributes{}
	for _, whole := range n.attributes {
		name := whole[len(n.path)+1:]
		if found := t.attribute(whole, step); found != nil && !strings.HasPrefix(name, "__") {
			shown := *found
			shown.IsList, shown.IsBoolean = shown.IsList || slices.Contains(alwaysLists, name), t.attribute(booleanMark+whole, step) != nil
			own[name] = shown
		}
	}
	// What the step has wins over what an earlier iteration had.
	if own.Has("value") && step != anyStep {
		if _, isVariable := t.variable(n, step); isVariable || !t.hasValue(n, step) || t.hasChild(n, step) {
			delete(own, "value")
			delete(own, "shape")
		}
	}
	return own
}

func (t *stepTree) Children(path string) (names []string, _ error) {
	n, step := t.find(path)
	switch {
	case n == nil:
		return nil, nil
	case path == "/data" && t.steps != nil:
		return slices.Sorted(maps.Keys(t.steps)), nil
	}
	for name, child := range n.children {
		// An iteration counts even if it is empty.
		if (path == "/data" || t.has(child, step)) && name != "" && !strings.HasPrefix(name, "__") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (t *stepTree) variableAt(path string) (adios.Variable, bool) {
	n, step := t.find(path)
	if n == nil {
		return adios.Variable{}, false
	}
	return t.variable(n, step)
}

func (t *stepTree) IsDataset(path string) (bool, error) {
	_, found := t.variableAt(path)
	return found, nil
}

func (t *stepTree) Dataset(path string) (datafile.Dataset, error) {
	v, found := t.variableAt(path)
	if !found {
		return nil, t.file.Damaged("%s is not a variable", path)
	}
	if v.Err != nil {
		return nil, v.Err
	}
	return v, nil
}

func (t *stepTree) Attributes(paths ...string) (datafile.Attributes, error) {
	merged := adios.Attributes{}
	for _, path := range paths {
		if n, step := t.find(path); n != nil {
			maps.Copy(merged, t.own(n, step))
		}
	}
	return merged, nil
}

func (t *stepTree) weight() int64 {
	return int64(256*t.nodes + 24*len(t.Outline.Attributes) + 48*len(t.steps))
}
