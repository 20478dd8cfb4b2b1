package rig

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// Tangle fills a repository with a random history that has everything which
// trips a log up: octopus and criss-cross merges, several roots, clocks that run
// backwards, other encodings and CRLF. It returns the commits, oldest first.
func (r *Repo) Tangle(random *rand.Rand, size int) (commits []string) {
	titles := []string{
		"Bug %d: fix it", "bug %d, 12 - two bugs", "BUG %d: shouted", "[release-4.1] [a_b] ABC-%d,DEF-2: tagged", "OCPBUGS-%d <b>no colon</b>",
		"OCPBUGS-%d OCPBUGS-10- dashed", "  ABC-%d:\n\nthe title is below", "[not a tag] ABC-%d: spaced", `Revert "x (#%d)"`, "caf\xe9 %d", "ABC-%d:", "Bugs %d:x",
	}
	for n := range size {
		c := Object{Committed: r.Clock.Add(time.Duration(random.IntN(96)-48) * time.Hour)}
		for range []int{0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 4}[random.IntN(16)] {
			if n > 0 {
				if parent := commits[max(0, n-1-random.IntN(8))]; !slices.Contains(c.Parents, parent) {
					c.Parents = append(c.Parents, parent)
				}
			}
		}
		title := fmt.Sprintf(titles[random.IntN(len(titles))], 1000+n)
		if title[3] == 0xe9 {
			c.Encoding = "ISO-8859-1"
		}
		end := []string{"\n", "\n", "\r\n", " \n"}[random.IntN(4)]
		switch form := random.IntN(8); {
		case len(c.Parents) > 1 && form < 6:
			c.Message = fmt.Sprintf("Merge pull request #%d from fork/topic%s%s%s%smore", n+1, end, end, title, end)
		case form == 6:
			c.Message = fmt.Sprintf("%sMerge pull request #%d%sfrom fork/wrapped%s", end, n+1, end, end)
		case form < 4:
			c.Message = fmt.Sprintf("%s (#%d)%s", title, n+1, end)
		default:
			c.Message = title + end + end + "a body" + end
		}
		commits = append(commits, r.Write(c))
	}
	r.Set("main", commits[size-1])
	r.Set("release-4.1", commits[size/2])
	return commits
}
