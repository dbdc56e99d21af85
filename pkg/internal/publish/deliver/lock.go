package deliver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockWait  = 30 * time.Second
	lockRetry = 5 * time.Millisecond
)

// Lock keeps other runs from adding to a file, such as a pointer. It locks the folder,
// since the file is replaced, and a lock file there would end up in git.
func Lock(path string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path // it is not there yet
	}
	lock := flock.New(filepath.Dir(target), flock.SetFlag(os.O_RDONLY))
	_, err = lock.TryLockContext(ctx, lockRetry)
	if err != nil && ctx.Err() == nil {
		// Windows and some network file systems cannot lock a folder.
		lock = flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("aicr-pointers-%d.lock", os.Getuid())))
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s to merge into %s: %w; run the command again once no other is writing there", lock.Path(), path, err)
	}
	return lock, nil
}
