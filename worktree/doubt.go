package worktree

import (
	"context"
	"time"

	"troika/worktree/index"
)

// Reading this many bytes, or this many files, takes longer than a tick of the file system's clock.
const tickOfBytes, tickOfFiles = 8 << 20, 2000

// outwaitDoubt lets the file system's clock move on, after which the stamps of files
// that were just written hold. The files must be read after it, or be nobody else's.
func outwaitDoubt(ctx context.Context, entries []index.Entry) {
	pause(ctx, index.Tick)
	now := time.Now()
	for i := range entries {
		if entries[i].Stamp.Settled(now) {
			entries[i].Marks &^= index.Doubtful
		}
	}
}

// outwaitCostlyDoubt is outwaitDoubt where that is quicker than reading the doubtful files once more.
func outwaitCostlyDoubt(ctx context.Context, entries []index.Entry) {
	var bytes, files int64
	for i := range entries {
		if entries[i].Is(index.Doubtful) {
			bytes, files = bytes+int64(entries[i].Stamp.Size), files+1
		}
	}
	if bytes >= tickOfBytes || files >= tickOfFiles {
		outwaitDoubt(ctx, entries)
	}
}
