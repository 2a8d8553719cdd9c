package catalog

import (
	"fmt"
	"slices"

	"runfs/internal/inputs"
)

// locateInputs checks the folders that were named with --inputs.
func (c *Catalog) locateInputs(paths []string) error {
	for _, path := range paths {
		location, err := c.store.Locate(path)
		if err == nil {
			_, err = location.List()
		}
		if err != nil {
			return fmt.Errorf("the inputs folder: %w", err)
		}
		c.inputs = append(c.inputs, inputs.Folder{Location: location})
	}
	return nil
}

// inputsOf is the folders that were named, and then those of the proposals that the data is in.
func (c *Catalog) inputsOf(surveys []survey) *inputs.Folders {
	folders := &inputs.Folders{List: slices.Clone(c.inputs), Cache: c.cache, Decodes: c.decodes, Refresh: c.refresh}
	for _, surveyed := range surveys {
		usr := proposalUsr(dataFolder(surveyed))
		for _, name := range []string{"runfs", "geometry"} {
			isKnown := func(f inputs.Folder) bool { return f.Location.String() == usr.Child(name).String() }
			if usr != nil && !slices.ContainsFunc(folders.List, isKnown) {
				folders.List = append(folders.List, inputs.Folder{Location: usr.Child(name), Implied: true})
			}
		}
	}
	return folders
}
