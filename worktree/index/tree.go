package index

import (
	"crypto"
	_ "crypto/sha1"   // git's default object format
	_ "crypto/sha256" // and its other one
	"strconv"
	"strings"
)

// Header returns what git puts before an object's content.
func Header(kind string, size int) []byte {
	return []byte(kind + " " + strconv.Itoa(size) + "\x00")
}

// HashObject returns the raw id of an object.
func HashObject(hash crypto.Hash, kind string, content []byte) string {
	sum := hash.New()
	sum.Write(Header(kind, len(content)))
	sum.Write(content)
	return string(sum.Sum(nil))
}

// HashTree returns the raw id of the tree that holds entries, which all lie in
// dir ("" or a path that ends in a slash). visit, if not nil, sees every tree,
// and must not keep the content.
func HashTree(hash crypto.Hash, dir string, entries []Entry, visit func(dir, id string, content []byte)) string {
	var stack []byte
	var build func(dir string, entries []Entry) string
	build = func(dir string, entries []Entry) string {
		begin := len(stack)
		for len(entries) > 0 {
			first := &entries[0]
			name, _, nested := strings.Cut(first.Path[len(dir):], "/")
			mode, id, count := first.Mode, first.ID, 1
			if nested {
				folder := first.Path[:len(dir)+len(name)+1]
				inside := Under(entries, folder)
				mode, id, count = 0o40000, build(folder, inside), len(inside)
			}
			stack = append(strconv.AppendUint(stack, uint64(mode), 8), ' ')
			stack = append(append(append(stack, name...), 0), id...)
			entries = entries[count:]
		}
		id := HashObject(hash, "tree", stack[begin:])
		if visit != nil {
			visit(dir, id, stack[begin:])
		}
		stack = stack[:begin]
		return id
	}
	return build(dir, entries)
}
