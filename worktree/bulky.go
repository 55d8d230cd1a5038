package worktree

import (
	"bytes"
	"compress/zlib"
	"io"
	"os"

	"troika/worktree/git"
	"troika/worktree/index"
)

const (
	// A file of at least bulkyFrom bytes is judged by this many samples, of sampleSize each.
	bulkyFrom           = 1 << 20
	samples, sampleSize = 8, 8 << 10
)

// asTheyAre has git copy files straight into a pack, which a landing then copies in its turn.
var asTheyAre = []git.Setting{{Key: "core.compression", Value: "0"}, {Key: "core.bigFileThreshold", Value: "1"}}

// splitBulky sets apart the large files that will not shrink, such as videos,
// archives and model weights. Trying is five sixths of git's time to store one.
func splitBulky(dir string, entries []index.Entry) (bulky, others []index.Entry) {
	for _, entry := range entries {
		if entry.Stamp.Size >= bulkyFrom && incompressible(dir, entry) {
			bulky = append(bulky, entry)
		} else {
			others = append(others, entry)
		}
	}
	return bulky, others
}

func incompressible(dir string, entry index.Entry) bool {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false
	}
	defer root.Close()
	file, info := openRegular(root, entry.Path)
	if file == nil {
		return false
	}
	defer file.Close()
	var packed bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&packed)
	for i := range int64(samples) {
		if _, err := io.Copy(compressor, io.NewSectionReader(file, info.Size()/samples*i, sampleSize)); err != nil {
			return false
		}
	}
	return compressor.Close() == nil && packed.Len() > samples*sampleSize*19/20
}
