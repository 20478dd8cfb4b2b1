package derive

import (
	"cmp"
	"encoding/hex"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/testdata/rig"
)

// readClone returns what Derive needs of a bare repository, as git reads it.
func readClone(t testing.TB, dir string) (commits []Commit, graph *dag.Graph, tips []Tip) {
	git := func(args ...string) string {
		out, err := exec.Command(rig.Program(t, "git"), append([]string{"--git-dir", dir}, args...)...).Output()
		rig.Must(t, err)
		return string(out)
	}
	builder, numbers := new(dag.Builder), map[string]int32{}
	log := git("log", "--branches", "--topo-order", "--reverse", "-z", "--format=%H%n%P%n%an <%ae>%n%at%n%ct%n%B")
	for record := range strings.SplitSeq(strings.TrimSuffix(log, "\x00"), "\x00") {
		fields := strings.SplitN(record, "\n", 6)
		commit := Commit{Author: fields[2], Message: fields[5]}
		_, err := hex.Decode(commit.Hash[:], []byte(fields[0]))
		rig.Must(t, err)
		commit.AuthorTime, _ = strconv.ParseInt(fields[3], 10, 64)
		commit.CommitTime, _ = strconv.ParseInt(fields[4], 10, 64)
		for parent := range strings.FieldsSeq(fields[1]) {
			commit.Backs = append(commit.Backs, builder.Len()-numbers[parent])
		}
		numbers[fields[0]], commits = builder.Len(), append(commits, commit)
		builder.Add(commit.Backs)
	}

	for line := range strings.Lines(git("for-each-ref", "--format=%(objectname) %(refname:short) %(HEAD)", "refs/heads")) {
		fields := strings.Fields(line)
		tips = append(tips, Tip{Commit: numbers[fields[0]], Branch: fields[1], Default: len(fields) > 2})
	}
	version := func(tip Tip) semver.Version {
		if tip.Default {
			return semver.Version{Major: 1 << 32}
		}
		v, _ := semver.ParseTolerant(tip.Branch[strings.LastIndexByte(tip.Branch, '-')+1:])
		return v
	}
	slices.SortFunc(tips, func(a, b Tip) int { return cmp.Or(version(b).Compare(version(a)), cmp.Compare(a.Branch, b.Branch)) })
	return commits, builder.Graph(), tips
}
