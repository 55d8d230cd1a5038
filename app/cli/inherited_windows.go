package cli

// sealInherited has nothing to do: a child gets only the handles that it is given.
func sealInherited() {}
