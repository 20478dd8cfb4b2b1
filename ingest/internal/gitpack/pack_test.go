package gitpack

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/testdata/rig"
)

func nameOf(commit string) git.Hash {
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

// scan returns the contents of a pack's objects of some types, by name.
func scan(t testing.TB, pack []byte, types ...Type) (map[git.Hash]string, error) {
	objects := map[git.Hash]string{}
	return objects, scanPack(t.Context(), bytes.NewReader(pack), int64(len(pack)), types, func(o Object) error {
		objects[o.Name] = string(o.Content)
		return nil
	})
}

const (
	treeLine                  = "tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n"
	commitA, commitB, commitC = treeLine + "\na", treeLine + "\nb", treeLine + "\nc"
)

// newRepository returns a repository whose objects of each type are alike enough
// for git to store many as deltas.
func newRepository(t *testing.T) (dir string) {
	dir, text := t.TempDir(), strings.Repeat("The same long line as ever, at some length.\n", 20)
	var script strings.Builder
	for i := range 40 {
		data := fmt.Sprintf("data <<END\n%s%d\nEND\n", text, i)
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter C <c@example.com> %d +0000\n%sM 644 inline file%[1]d\n%[2]s", i, data)
	}
	rig.RunGit(t, dir, "", "init", "--bare")
	rig.RunGit(t, dir, script.String(), "fast-import", "--quiet")
	return dir
}

func TestPacksFromGit(t *testing.T) {
	t.Parallel()
	for _, byOffset := range []string{"true", "false"} {
		dir := newRepository(t)
		rig.RunGit(t, dir, "", "-c", "repack.useDeltaBaseOffset="+byOffset, "repack", "-adf")
		paths, _ := filepath.Glob(dir + "/objects/pack/*.pack")
		pack, err := os.ReadFile(paths[0])
		rig.Must(t, err)
		store, err := OpenStore(dir + "/objects")
		rig.Must(t, err)
		defer store.Close()
		listing := rig.RunGit(t, dir, "", "cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objecttype) %(deltabase)")
		for _, kind := range []Type{Commit, Tree, Blob} {
			objects, err := scan(t, pack, kind)
			if whole := strings.Count(listing, kind.String()+" 00000000"); err != nil || len(objects) != 40 || whole > 20 {
				t.Fatalf("%s: read %d, of which git stored %d whole: %v", kind, len(objects), whole, err)
			}
			for name, content := range objects {
				stored, err := store.Read(kind, name)
				if string(stored.Content) != content || !strings.Contains(listing, fmt.Sprint(name, " ", kind)) {
					t.Errorf("%s %s is not git's, or not the store's: %v", kind, name, err)
				}
			}
		}
	}
}

func TestDeltasInAnyOrder(t *testing.T) {
	got, err := scan(t, packOf(change(commitB, commitC), change(commitA, commitB), whole(commitA), change(commitA, commitA)), Commit)
	if contents := slices.Sorted(maps.Values(got)); !slices.Equal(contents, []string{commitA, commitB, commitC}) {
		t.Errorf("got %q, %v", contents, err)
	}
}

func TestBadPacksAreRefused(t *testing.T) {
	t.Parallel()
	huge := treeLine + "\n" + strings.Repeat("x", MaxObjectBytes)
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
		if _, err := scan(t, c.pack, Commit); !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSpoolVerifiesChecksum(t *testing.T) {
	// These sizes put the checksum before, across and behind the end of a chunk.
	for _, size := range []int{100, 64<<10 - 42, 64<<10 - 32, 64<<10 - 22, 200 << 10} {
		pack := packOf(make([]byte, size))
		s, err := NewSpool(t.TempDir(), bytes.NewReader(pack))
		rig.Must(t, err)
		stored, err := io.ReadAll(io.NewSectionReader(s.file, 0, s.size))
		if err != nil || !bytes.Equal(stored, pack) {
			t.Errorf("stored %d of %d bytes: %v", len(stored), len(pack), err)
		}
		rig.Must(t, s.Close())
		pack[20] ^= 1
		if _, err := NewSpool(t.TempDir(), bytes.NewReader(pack)); !errors.Is(err, ErrIncomplete) {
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
		objects, err := scan(t, pack, Commit, Blob)
		if count, _ := countObjects(pack); err == nil && len(objects) > count {
			t.Errorf("%d objects from %d entries", len(objects), count)
		}
	})
}
