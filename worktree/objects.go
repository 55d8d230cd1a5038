package worktree

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"troika/worktree/index"
	"troika/worktree/ondisk"
)

// maxLooseWrites is the most objects that are stored without git. Each waits for the disk, so git is quicker for more.
const maxLooseWrites = 64

// compressors are reused because each holds a megabyte.
var compressors = sync.Pool{New: func() any {
	writer, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return writer
}}

func toHex(id string) string { return hex.EncodeToString([]byte(id)) }

func fromHex(id string) string {
	raw, _ := hex.DecodeString(id)
	return string(raw)
}

func (r *Repo) objectPath(id string) string { return r.path(storeDir, "objects", id[:2], id[2:]) }

// writeObject puts an object in the store, and returns its id once it is on disk.
func (r *Repo) writeObject(kind string, content []byte) (string, error) {
	id := toHex(index.HashObject(r.layout.hash, kind, content))
	if ondisk.Exists(r.objectPath(id)) {
		return id, nil
	}
	return id, r.writeLoose(id, kind, len(content), bytes.NewReader(content))
}

func (r *Repo) writeLoose(id, kind string, size int, content io.Reader) error {
	return r.publish(r.objectPath(id), true, func(file *os.File) error {
		buffered := bufio.NewWriter(file)
		compressor := compressors.Get().(*zlib.Writer)
		defer compressors.Put(compressor)
		compressor.Reset(buffered)
		header := index.Header(kind, size)
		_, err := io.CopyN(compressor, io.MultiReader(bytes.NewReader(header), content), int64(len(header)+size))
		return errors.Join(err, compressor.Close(), buffered.Flush())
	})
}

// publish makes a file appear whole. Its draft lies outside the store, where git would trip over it.
func (r *Repo) publish(path string, durable bool, write func(*os.File) error) error {
	draft := r.tempPath()
	file, err := os.Create(draft)
	if err != nil {
		return err
	}
	if err = write(file); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = withParents(path, func() error { return os.Rename(draft, path) })
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

func (r *Repo) tempPath() string { return r.path(tempDir, randomID()) }

// own copies into the store those objects that it only borrows. Git does not
// write an object that the user's repository has, but their next gc may drop it.
func (r *Repo) own(ctx context.Context, ids []string) error {
	wanted := r.notPacked(slices.DeleteFunc(ids, func(id string) bool { return ondisk.Exists(r.objectPath(id)) }))
	if len(wanted) == 0 {
		return nil
	}
	names := strings.NewReader(strings.Join(wanted, "\n") + "\n")
	if len(wanted) > maxLooseWrites {
		return r.Store().Stream(ctx, names, nil, "pack-objects", "--quiet", "--window=0", r.path(storeDir, "objects", "pack", "pack"))
	}
	output, input := io.Pipe()
	var group errgroup.Group
	group.Go(func() error {
		return input.CloseWithError(r.Store().Stream(ctx, names, input, "cat-file", "--batch"))
	})
	err := r.writeBatch(bufio.NewReader(output))
	return errors.Join(err, output.Close(), group.Wait())
}

// notPacked drops the ids that are in one of the store's own packs.
func (r *Repo) notPacked(ids []string) []string {
	// A pack's index is a header, 256 running counts, and then the ids in order.
	const header, table = "\xfftOc\x00\x00\x00\x02", 8 + 256*4
	if len(ids) == 0 {
		return nil
	}
	size := r.layout.hash.Size()
	for _, name := range slices.Backward(leastRecentFirst(r.path(storeDir, "objects", "pack"), 0)) {
		if len(ids) == 0 || filepath.Ext(name) != ".idx" {
			continue
		}
		content := readText(name)
		if !strings.HasPrefix(content, header) || len(content) < table {
			continue
		}
		count := min(int(binary.BigEndian.Uint32([]byte(content[table-4:table]))), (len(content)-table)/size)
		ids = slices.DeleteFunc(ids, func(id string) bool {
			raw := fromHex(id)
			_, found := sort.Find(count, func(i int) int { return strings.Compare(raw, content[table+i*size:][:size]) })
			return found
		})
	}
	return ids
}

func (r *Repo) writeBatch(batch *bufio.Reader) error {
	for {
		line, err := batch.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		var id, kind string
		var size int
		if _, err := fmt.Sscan(line, &id, &kind, &size); err != nil {
			return fmt.Errorf("read object: %s", strings.TrimSpace(line))
		}
		if err := r.writeLoose(id, kind, size, batch); err != nil {
			return err
		}
		if _, err := batch.Discard(1); err != nil {
			return err
		}
	}
}
