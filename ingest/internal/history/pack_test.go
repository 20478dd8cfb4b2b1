package history

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/testdata/rig"
)

func nameOf(commit string) index.Hash {
	return sha1.Sum(fmt.Appendf(nil, "commit %d\x00%s", len(commit), commit))
}

// rawEntry encodes an entry that claims a size, whatever its content.
func rawEntry(kind plumbing.ObjectType, size int, base, content []byte) []byte {
	entry := bytes.NewBuffer(slices.Concat(binary.AppendUvarint([]byte{0x80 | byte(kind)<<4 | byte(size&15)}, uint64(size>>4)), base))
	w, _ := zlib.NewWriterLevel(entry, zlib.BestSpeed)
	_, _ = w.Write(content)
	w.Close()
	return entry.Bytes()
}

func whole(commit string) []byte {
	return rawEntry(plumbing.CommitObject, len(commit), nil, []byte(commit))
}

func deltaOn(base string, delta []byte) []byte {
	name := nameOf(base)
	return rawEntry(plumbing.REFDeltaObject, len(delta), name[:], delta)
}

func change(base, target string) []byte {
	return deltaOn(base, packfile.DiffDelta([]byte(base), []byte(target)))
}

func packOf(entries ...[]byte) []byte {
	pack := append(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(entries))), slices.Concat(entries...)...)
	sum := sha1.Sum(pack)
	return append(pack, sum[:]...)
}

func scan(t testing.TB, pack []byte) (commits []index.Commit, err error) {
	err = scanPack(t.Context(), bytes.NewReader(pack), int64(len(pack)), func(c index.Commit) { commits = append(commits, c) })
	return commits, err
}

const commitA, commitB, commitC = treeLine + people + "\na", treeLine + people + "\nb", treeLine + people + "\nc"

func TestPacksFromGit(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	if bases := up.git("cat-file", "--batch-all-objects", "--batch-check=%(objecttype) %(deltabase)"); strings.Count(bases, "commit 00000000") > 20 {
		t.Fatal("git stored few commits as deltas")
	}
	for _, deltas := range []string{"--delta-base-offset", "--no-delta-base-offset"} {
		base := t.TempDir() + "/p"
		pack, err := os.ReadFile(base + "-" + up.git("pack-objects", "--all", deltas, base) + ".pack")
		rig.Must(t, err)
		commits, err := scan(t, pack)
		rig.Must(t, err)
		expectCommits(t, setOf(t, commits), up.log("--all"))
	}
}

func TestDeltasInAnyOrder(t *testing.T) {
	commits, err := scan(t, packOf(change(commitB, commitC), change(commitA, commitB), whole(commitA), change(commitA, commitA)))
	rig.Must(t, err)
	var messages []string
	for _, c := range commits {
		messages = append(messages, c.Message)
	}
	if slices.Sort(messages); !slices.Equal(slices.Compact(messages), []string{"a", "b", "c"}) {
		t.Errorf("got %q", messages)
	}
}

func TestBadPacksAreRefused(t *testing.T) {
	t.Parallel()
	huge := treeLine + "\n" + strings.Repeat("x", MaxCommitBytes)
	swelling := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(commitA))), 1<<40)
	good := packOf(whole(commitA))
	for name, c := range map[string]struct {
		pack []byte
		want error
		says string
	}{
		"a huge commit":        {packOf(whole(huge)), ErrTooLarge, nameOf(huge).String()},
		"a bomb of a commit":   {packOf(rawEntry(plumbing.CommitObject, 1<<30, nil, nil)), ErrTooLarge, "at byte 12"},
		"a bomb of a file":     {packOf(rawEntry(plumbing.BlobObject, 1<<30, nil, nil)), ErrTooLarge, "unpacks"},
		"a bomb of a delta":    {packOf(whole(commitA), deltaOn(commitA, swelling)), ErrTooLarge, "16 MiB"},
		"too many objects":     {[]byte("PACK\x00\x00\x00\x02\xff\xff\xff\xff"), ErrTooLarge, "objects"},
		"longer than declared": {packOf(rawEntry(plumbing.BlobObject, 1, nil, make([]byte, 1<<20))), errDamagedPack, "at byte 12"},
		"a base before byte 0": {packOf(rawEntry(plumbing.OFSDeltaObject, 0, []byte{0x7f}, nil)), errDamagedPack, "at byte 12"},
		"cut off":              {good[:len(good)-30], errDamagedPack, "at byte"},
		"no pack":              {[]byte("<html>not a pack at all</html>"), errDamagedPack, "no header"},
	} {
		if _, err := scan(t, c.pack); !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHistoryIsBounded(t *testing.T) {
	decoder := commitDecoder{total: MaxHistoryBytes - 1}
	if _, err := decoder.decode([]byte(commitA)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestSpoolVerifiesChecksum(t *testing.T) {
	// These sizes put the checksum before, across and behind the end of a chunk.
	for _, size := range []int{100, 64<<10 - 42, 64<<10 - 32, 64<<10 - 22, 200 << 10} {
		pack := packOf(make([]byte, size))
		s, err := newSpool(t.TempDir(), bytes.NewReader(pack))
		rig.Must(t, err)
		stored, err := io.ReadAll(io.NewSectionReader(s, 0, s.size))
		if err != nil || !bytes.Equal(stored, pack) {
			t.Errorf("stored %d of %d bytes: %v", len(stored), len(pack), err)
		}
		rig.Must(t, s.Close())
		pack[20] ^= 1
		if _, err := newSpool(t.TempDir(), bytes.NewReader(pack)); !errors.Is(err, errIncomplete) {
			t.Errorf("with a flipped bit: %v", err)
		}
	}
}

func FuzzPack(f *testing.F) {
	delta, first := packfile.DiffDelta([]byte(commitA), []byte(commitB)), whole(treeLine)
	f.Add(packOf(change(commitB, commitC), change(commitA, commitB), whole(commitA)))
	f.Add(packOf(first, rawEntry(plumbing.OFSDeltaObject, len(delta), []byte{byte(len(first))}, delta)))
	f.Add(packOf(rawEntry(plumbing.BlobObject, 3, nil, []byte("abc"))))
	f.Fuzz(func(t *testing.T, pack []byte) {
		commits, err := scan(t, pack)
		if count, _ := countObjects(pack); err == nil && len(commits) > count {
			t.Errorf("%d commits from %d objects", len(commits), count)
		}
	})
}
